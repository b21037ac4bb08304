"""What the CSV formats share: cells with their numbers respelt, by line."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from warehouse.errors import BadInputError
from warehouse.readers.spellings import decimal_mark, plain_number
from warehouse.readers.spreadsheet import Sheet, read_sheet
from warehouse.sources.local.case import plain_text

NOT_MEASURED = ("", "nan", "inf", "failed", "skipped")
NUMERIC = re.compile(r"[-+\u2212]?[\d.,'\u2019\s]*\d[.,]?([eE][-+]?\d+)?")


def whole_sheet(body: bytes, required: Collection[str], optional: Collection[str] = (), lines_before: int = 0) -> Sheet:
    """A row that cannot be trusted refuses the file."""
    sheet = read_sheet(body, required, optional)
    for line, problem in sheet.problems.items():
        raise BadInputError(f"line {line + lines_before}: {problem}.")
    if repeated := [name for name in sheet.header if name and sheet.header.count(name) > 1]:
        raise BadInputError(f'it has the column "{repeated[0]}" twice. Remove one.')
    rows = {line + lines_before: {name: plain_text(row[name]) for name in row} for line, row in sheet.rows.items()}
    return replace(sheet, rows=rows)


def plain_rows(sheet: Sheet, measures: Sequence[str], sizes: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row with its place. The measures tell the file's decimal mark, with the sizes if they cannot alone."""

    def cells(names: Sequence[str]) -> list[tuple[int, str]]:
        return [(line, row[name]) for line, row in sheet.rows.items() for name in names]

    sizes = [name for name in sizes if all(NUMERIC.fullmatch(text) for _, text in cells([name]) if text)]
    marked = any("." in text or "," in text for _, text in cells(measures))
    mark = decimal_mark(cells(measures if marked else sizes), sheet.delimiter)
    for line, row in sheet.rows.items():
        yield f"line {line}", row | {name: plain_number(row[name], mark) for name in (*measures, *sizes)}


def measure(place: str, column: str, text: str) -> float | None:
    """None if the cell says that nothing was measured."""
    if text.lower() in NOT_MEASURED:
        return None
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text, re.ASCII) or not math.isfinite(float(text)):
        raise BadInputError(f'{place}: "{text}" under {column} is no number.')
    return float(text)
