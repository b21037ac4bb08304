"""What changed between two times."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from warehouse.contests.leaderboard import suggestion
from warehouse.core.database import Connection, Row, literal, rows
from warehouse.errors import UsageError, WarehouseError

SPANS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
KINDS = ("disqualified", "withdrawn", "record", "new_run")


@dataclass(frozen=True)
class Changes:
    counts: dict[str, int]
    latest: list[Row]


def parse_time(text: str, now: datetime) -> datetime:
    """An ISO date or time, in UTC unless it has a zone, or a span back from now such as 7d."""
    try:
        if span := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", text):
            return now - timedelta(**{SPANS[span[2]]: float(span[1])})
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    except (ValueError, OverflowError):
        raise UsageError(
            f'"{text}" is not a time. Write 2025-11-20, 2025-11-20T14:30 or a span such as 12h, 7d or 2w.'
        ) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def changes(
    connection: Connection,
    since: datetime,
    until: datetime,
    upstream_time: bool,
    limit: int | None,
    boards: Sequence[str] = (),
    kinds: Sequence[str] = (),
) -> Changes:
    """How many there were of each kind, and the latest `limit` of each. By default, of all boards and kinds."""
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise UsageError(f'--kind takes {", ".join(KINDS)}, and not "{unknown[0]}".')
    clock = "happened_at" if upstream_time else "seen_at"
    between = f"from changes where change = ? and {clock} >= ? and {clock} < ?"
    if boards:
        between += f" and ({' or '.join(board_condition(connection, name) for name in boards)})"
    found = Changes({}, [])
    for kind in (kind for kind in KINDS if kind in kinds or not kinds):
        parameters = [kind, since, until]
        found.counts[kind] = rows(connection, f"select count(*) as n {between}", parameters)[0]["n"]
        if found.counts[kind]:
            ordered = f"{between} order by {clock} desc, happened_at desc, run_key limit ?"
            found.latest.extend(rows(connection, ordered, [*parameters, limit]))
    return found


def board_condition(connection: Connection, name: str) -> str:
    """SQL that holds for the boards called `name` or `source:name`."""
    known = connection.execute("select source, board from dim_boards").fetchall()
    named = [(s, b) for s, b in known if name.casefold() in (b.casefold(), f"{s}:{b}".casefold())]
    if not named:
        hint = suggestion(name, [board for _, board in known], "See the table dim_boards.")
        raise WarehouseError(f'No board is called "{name}". {hint}')
    return " or ".join(f"(source = {literal(source)} and board = {literal(board)})" for source, board in named)
