"""What the CSV formats share: cells with their numbers respelt, by line."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from warehouse.core import limits
from warehouse.errors import BadInputError, UsageError
from warehouse.ingest.readers.spellings import DecimalMarkError, decimal_mark, plain_number
from warehouse.ingest.readers.spreadsheet import Sheet, read_sheet
from warehouse.sources.local.case import File, axis_name, plain_text
from warehouse.sources.local.formats.columns import is_shape, is_size

NOT_MEASURED = ("", "nan", "inf", "failed", "skipped", "n/a", "#n/a", "na", "null", "none", "-", "oom", "timeout")
NUMERIC = re.compile(r"[-+\u2212]?[\d.,'\u2019\s]{0,60}\d[.,]?([eE][-+]?\d+)?")
GROUPED = re.compile(r"[-+\u2212]?(\d*|\d{1,3}([.,'\u2019\s]\d{2,3})*[.,'\u2019\s]\d{3})([.,]\d*)?([eE][-+]?\d+)?")
"""A number, and not several with a space between."""


def whole_sheet(text: str, required: Collection[str], optional: Collection[str] = (), lines_before: int = 0) -> Sheet:
    """A row that cannot be trusted refuses the file."""
    sheet = read_sheet(text.encode(), required, optional)
    for line, problem in sheet.problems.items():
        raise BadInputError(f"line {line + lines_before}: {problem}.")
    if repeated := [name for name, count in Counter(sheet.header).items() if name and count > 1]:
        raise BadInputError(f'it has the column "{repeated[0]}" twice. Remove one.')
    rows = {line + lines_before: {name: plain_text(row[name]) for name in row} for line, row in sheet.rows.items()}
    return replace(sheet, rows=rows)


def check_named_columns(sheet: Sheet, file: File) -> None:
    columns = {axis_name(name): name for name in sheet.header if name}
    for flag, names in {"--axis": file.options.axes, "--ignore": file.options.ignored}.items():
        if unknown := [name for name in names if axis_name(name) not in columns]:
            raise UsageError(f'{flag} names "{unknown[0]}", and the columns are {", ".join(columns.values())}.')


def plain_rows(
    file: File, sheet: Sheet, measures: Sequence[str], sizes: Sequence[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row with its place. The measures tell the file's decimal mark, with the sizes if they cannot alone."""

    def cells(names: Sequence[str]) -> list[tuple[int, str]]:
        return [(line, row[name]) for line, row in sheet.rows.items() for name in names]

    if len(sheet.rows) * len(measures) > limits.ADDED_CASES:
        file.ask(f"it has more results than the limit of {limits.ADDED_CASES:,}. Add it in parts.")
    sizes = [name for name in sizes if _holds_numbers(name, [text for _, text in cells([name]) if text])]
    marked = any("." in text or "," in text for _, text in cells(measures))
    try:
        mark = file.options.decimal or decimal_mark(cells(measures if marked else sizes), sheet.delimiter)
    except DecimalMarkError as error:
        raise BadInputError(f"{error} Or name the mark with --decimal point or --decimal comma.") from None
    for name in (name for name in sizes if not is_size(name)):
        if grouped := next((t for _, t in cells([name]) if re.fullmatch(r"\d+([, ][1-9]\d\d)+", t)), None):
            file.notices.append(f'Read "{grouped}" under {name} as one number. If it is a shape, write it as 128x128.')
    for line, row in sheet.rows.items():
        yield f"line {line}", row | {name: plain_number(row[name], mark) for name in (*measures, *sizes)}


def _holds_numbers(name: str, texts: Sequence[str]) -> bool:
    return not is_shape(name) and all(NUMERIC.fullmatch(text) and GROUPED.fullmatch(text) for text in set(texts))


def measure(place: str, column: str, text: str) -> float | None:
    """None if the cell says that nothing was measured."""
    if text.lower() in NOT_MEASURED:
        return None
    if not re.fullmatch(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", text, re.ASCII) or not math.isfinite(float(text)):
        raise BadInputError(f'{place}: "{text[:100]}" under {column} is no number.')
    return float(text)
