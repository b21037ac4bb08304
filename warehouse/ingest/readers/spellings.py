"""Numbers and dates in local spellings. The whole file decides how a cell is read; nothing is guessed."""

import contextlib
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from dateutil import parser

from warehouse.errors import BadInputError

Cells = list[tuple[int, str]]
"""Cell texts with their line numbers."""

GROUPING = str.maketrans({" ": "", "\u00a0": "", "\u202f": "", "'": "", "\u2019": "", "\u2212": "-"})
NUMBER = {
    mark: re.compile(rf"[-+]?([1-9]\d{{0,2}}(\{other}\d{{2,3}})*\{other}\d{{3}}|\d*)(\{mark}\d*)?([eE][-+]?\d+)?")
    for mark, other in (".,", ",.")
}
DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})\b")
PLAIN_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d{1,6})?")
BEFORE_OFFSET = re.compile(r"\b(?:UTC|GMT) ?([-+][\d:]+)(?: \(.*\))?", re.IGNORECASE)
SPREADSHEET_EPOCH = datetime(1899, 12, 30)


class DecimalMarkError(BadInputError):
    """Naming the file's decimal mark would settle it."""


def decimal_mark(cells: Cells, delimiter: str) -> str:
    """Whether the file writes 1.5 or 1,5."""
    evidence: dict[str, list[tuple[int, str]]] = {".": [], ",": [], ".,": [], "": []}
    for line, text in cells:
        if "." in text or "," in text:
            evidence["".join(mark for mark in ".," if NUMBER[mark].fullmatch(text.translate(GROUPING)))].append(
                (line, text)
            )
    if evidence["."] and evidence[","] and evidence[".,"]:
        line, text = evidence[".,"][0]
        raise DecimalMarkError(f'it mixes decimal points and commas, so "{text}" on line {line} is ambiguous. Use one.')
    if evidence["."] or evidence[","]:
        return max(".,", key=lambda mark: len(evidence[mark]))
    for line, text in evidence[".,"]:
        if delimiter != "," or "," in text:
            raise DecimalMarkError(
                f'"{text}" on line {line} is ambiguous: its mark may be a decimal or a thousands separator. '
                "Save the numbers with more digits and no thousands separators."
            )
    return "."


def plain_number(text: str, mark: str) -> str:
    """The number as Python would write it; any other text is returned as it is."""
    compact = text.translate(GROUPING)
    if not (any(map(str.isdigit, compact)) and NUMBER[mark].fullmatch(compact)):
        return text
    return compact.replace("," if mark == "." else ".", "").replace(mark, ".")


def iso_times(cells: Cells) -> Mapping[str, str]:
    """ISO 8601 for each text that is a whole date."""
    day_first = _is_day_first(cells)
    times = {text: _parse(text, day_first) for text in {text for _, text in cells}}
    return {text: (time.astimezone(UTC) if time.tzinfo else time).isoformat() for text, time in times.items() if time}


def _is_day_first(cells: Cells) -> bool:
    orders: dict[bool, str] = {}
    unsure = None
    for line, text in cells:
        if date := DAY_AND_MONTH.match(text):
            first, second, place = int(date[1]), int(date[3]), f'"{text}" on line {line}'
            if first > 12 >= second or (date[2] == "." and second <= 12):  # Dots are only used day first.
                orders.setdefault(True, place)
            elif second > 12 >= first:
                orders.setdefault(False, place)
            elif first != second:
                unsure = unsure or place
    advice = "Save the dates as YYYY-MM-DD HH:MM:SS."
    if len(orders) == 2:
        raise BadInputError(f"{orders[True]} has the day first and {orders[False]} the month. {advice}")
    if unsure and not orders:
        raise BadInputError(f"{unsure} is ambiguous: nothing in the file tells day from month. {advice}")
    return True in orders


def _parse(text: str, day_first: bool) -> datetime | None:
    if PLAIN_TIME.fullmatch(text):  # Liger has one on every row, and dateutil is ten times slower.
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(text)
    if re.fullmatch(r"[3-7]\d{4}([.,]\d+)?", text):
        return SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if epoch := re.fullmatch(r"([12]\d{9})[.,]?(\d{1,9})?", text):
        return datetime.fromtimestamp(float(f"{epoch[1]}.{epoch[2] or 0}"), UTC)
    if len(text) > 100:
        return None
    day_first = day_first and bool(DAY_AND_MONTH.match(text))
    try:
        # People mean UTC+2 as two hours ahead, and dateutil as POSIX does, two behind.
        text = BEFORE_OFFSET.sub(r" \1", text)
        return parser.parse(text, default=_NoDefault(2000, 1, 1), dayfirst=day_first, tzinfos=_zone)
    except (ValueError, OverflowError):
        return None


class _NoDefault(datetime):
    """dateutil fills a default date with the fields that it read. This one refuses a text that leaves one out."""

    def replace(self, *_: Any, **fields: Any) -> Any:
        if not {"year", "month", "day"} <= fields.keys():
            raise ValueError("it is not a whole date")
        return datetime(**fields)


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if name and offset is None:
        raise ValueError(f"{name} is the name of several zones")
    return None if offset is None else timezone(timedelta(seconds=offset))
