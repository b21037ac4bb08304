"""CSV as spreadsheets save it: any common delimiter, a title above the header, loosely spelt column names."""

import contextlib
import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from warehouse.core import limits
from warehouse.core.decoding import decode
from warehouse.errors import BadInputError

DELIMITERS = ",;\t|"
HEADER_WITHIN_LINES = 50
LONGEST_HEADER = 10_000
ROW_WITHIN_LINES = 1000  # A cell may hold a whole traceback.


@dataclass
class Sheet:
    delimiter: str
    rows: dict[int, dict[str, str]]
    """Cells by column, under the line that the row starts on."""
    problems: dict[int, str]
    """Why a row cannot be trusted."""
    header: list[str] = field(default_factory=list)
    spelt: dict[str, str] = field(default_factory=dict)
    """Each column's name as the file has it."""


def read_sheet(body: bytes, required: Collection[str], optional: Collection[str] = ()) -> Sheet:
    if body.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BadInputError("it is a workbook or an archive, not CSV. Save it as CSV.")
    lines = list(io.StringIO(decode(body).rstrip("\x1a"), newline=""))
    known = {_folded(name): name for name in [*required, *optional]}
    start, delimiter, header = find_header(lines, known.values())
    if len(header) > limits.COLUMNS:
        raise BadInputError(f"it has more columns than the limit of {limits.COLUMNS:,}.")
    if missing := [name for name in required if name not in header]:
        raise BadInputError(f"it has no column {', '.join(map(_quoted, missing))}.")
    if repeated := [name for name in known.values() if header.count(name) > 1]:
        raise BadInputError(f"it has the column {_quoted(repeated[0])} twice. Remove one.")

    csv.field_size_limit(limits.LINE_BYTES)
    sheet = Sheet(delimiter, {}, {}, header, dict(zip(header, _cells(lines[start], delimiter), strict=True)))
    named_width = max((place for place, name in enumerate(header, 1) if name), default=0)
    for number, cells in _rows(lines, start + 1, delimiter, len(header)):
        if not any(cells) or [known.get(_folded(cell), cell) for cell in cells] == header:
            continue
        sheet.rows[number] = {name: cell for name, cell in zip(header, cells, strict=False) if name}
        if any(cells[len(header) :]) or len(cells) < named_width:
            sheet.problems[number] = f"the row has {len(cells)} cells and the header {len(header)}"
    return sheet


def _rows(lines: list[str], index: int, delimiter: str, width: int) -> Iterator[tuple[int, list[str]]]:
    """A quoted cell spans lines only if that makes a whole row, so a stray quote spoils its row and not the rest."""
    while index < len(lines):
        cells, used = _cells(lines[index], delimiter), 1
        if lines[index].count('"') % 2:
            ahead = lines[index : index + ROW_WITHIN_LINES]
            reader = csv.reader(ahead, delimiter=delimiter, skipinitialspace=True, strict=True)
            with contextlib.suppress(csv.Error):
                if len(joined := next(reader)) == width:
                    cells, used = [cell.strip() for cell in joined], reader.line_num
        yield index + 1, cells
        index += used


def find_header(lines: list[str], names: Collection[str]) -> tuple[int, str, list[str]]:
    """The index of the line with most of these names, the delimiter, and its cells with those names respelt."""
    known = {_folded(name): name for name in names}
    if not lines:
        raise BadInputError("it is empty.")
    named = [len(known.keys() & set(map(_folded, words_of(line)))) for line in lines[:HEADER_WITHIN_LINES]]
    start = named.index(max(named))
    delimiter = delimiter_of(lines[start])
    return start, delimiter, [known.get(_folded(cell), cell) for cell in _cells(lines[start], delimiter)]


def words_of(line: str) -> list[str]:
    """Roughly its cells, before the delimiter is known."""
    return [word.strip(' "\r\n') for word in re.split(f"[{DELIMITERS}]", line[:LONGEST_HEADER])]


def delimiter_of(header: str) -> str:
    """From the header alone, where no decimal comma can mislead."""
    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(DELIMITERS, key=header.count, reverse=True)
    return sniffer.sniff(header[:LONGEST_HEADER].strip("\r\n") + sniffer.preferred[0], DELIMITERS).delimiter


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error as error:
        raise BadInputError(f"it is not CSV ({error}).") from None


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _quoted(name: str) -> str:
    return f'"{name}"'
