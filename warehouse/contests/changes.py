"""What changed between two times."""

from collections.abc import Sequence
from datetime import datetime

from warehouse.contests.flags import flags_by
from warehouse.contests.leaderboard import boards_named
from warehouse.core.database import Connection, Row, column, literal, rows

KINDS = {"disqualified": "disqualified", "withdrawn": "withdrawn", "record": "records", "new_run": "new runs"}
"""Each with the word that counts it."""


def changes_between(
    connection: Connection,
    since: datetime,
    until: datetime,
    upstream_time: bool,
    limit: int | None,
    boards: Sequence[str],
    kinds: Sequence[str],
) -> tuple[dict[str, int], list[Row]]:
    """How many there were of each kind, and the latest `limit` of each."""
    clock = "happened_at" if upstream_time else "seen_at"
    between = f"from changes where change = ? and {clock} >= ? and {clock} < ?"
    if boards:
        between += f" and ({' or '.join(board_condition(connection, name) for name in boards)})"
    counts, latest = {}, []
    for kind in (kind for kind in KINDS if kind in kinds):
        (counts[kind],) = column(connection, f"select count(*) {between}", [kind, since, until])
        if counts[kind]:
            ordered = f"{between} order by {clock} desc, happened_at desc, run_key limit ?"
            latest += rows(connection, ordered, [kind, since, until, limit])
    flags = flags_by(connection, "run_key", [row["run_key"] for row in latest])
    return counts, [row | {"flags": flags[row["run_key"]]} for row in latest]


def board_condition(connection: Connection, name: str) -> str:
    """SQL that holds for the boards called `name` or `source:name`."""
    named = boards_named(connection, name)
    return " or ".join(f"(source = {literal(row['source'])} and board = {literal(row['board'])})" for row in named)
