"""Gathering a report. Each query covers every board and is capped, so the report grows with boards and not runs."""

from collections import defaultdict
from datetime import datetime
from importlib.resources import files
from typing import Any

from warehouse.answers.leaderboard import caveats, caveats_on
from warehouse.database import Connection, Row, rows
from warehouse.home import Home
from warehouse.progress import SILENT, Progress
from warehouse.report.contents import Board, Cohort, Division, Example, Flag, Record, Report, Source, Standing
from warehouse.report.opening import opened
from warehouse.rights import Uncovered, records_rights, uncovered
from warehouse.sources.samples import holds_sample
from warehouse.status import statuses

MOST_PLACES = 10
MOST_COHORTS = 6
MOST_RECORDS = 60
MOST_EXAMPLES = 3
DIVISION = ("source", "board", "division")

Key = tuple[str | None, ...]


def read_report(
    home: Home, now: datetime, *, redistributable_only: bool = False, progress: Progress = SILENT
) -> Report:
    with opened(home, redistributable_only, progress) as connection:
        is_snapshot = not home.database.exists()
        known = {} if is_snapshot else {s.source: s for s in statuses(home, now) if s.state != "never"}
        outside = uncovered(connection)
        boards = _boards(connection, outside, redistributable_only)
        sources = []
        for row in _ask(connection, "sources", redistributable_only=redistributable_only):
            # The status of a source with only private loads would tell of them.
            status = None if redistributable_only and not row["loaded_at"] else known.get(row["name"])
            sources.append(Source(**row, status=status, boards=boards[row["name"]]))
        is_demo = home.demo_marker.exists() or holds_sample(connection)
        return Report(now, is_demo, is_snapshot, sources, outside if records_rights(connection) else None)


def _boards(connection: Connection, outside: Uncovered, redistributable_only: bool) -> dict[str, list[Board]]:
    """By source."""
    divisions = _divisions(connection)
    boards: dict[str, list[Board]] = defaultdict(list)
    for row in _ask(connection, "boards", redistributable_only=redistributable_only):
        source = row.pop("source")
        is_unlicensed = f"{source}:{row['name']}" in outside.unlicensed_boards
        boards[source].append(Board(**row, divisions=divisions[source, row["name"]], is_unlicensed=is_unlicensed))
    return boards


def _divisions(connection: Connection) -> dict[Key, list[Division]]:
    """By source and board."""
    places = _grouped(_ask(connection, "standings", places=MOST_PLACES), *DIVISION)
    cohorts = _grouped(_ask(connection, "cohorts", cohorts=MOST_COHORTS), *DIVISION)
    flags = _grouped(_ask(connection, "flags", examples=MOST_EXAMPLES), *DIVISION)
    drawn = {key: own[0]["comparison_key"] for key, own in cohorts.items()}
    records = _grouped(_ask(connection, "records", keys=list(drawn.values()), records=MOST_RECORDS), "comparison_key")
    doubts = caveats(connection)

    divisions: dict[Key, list[Division]] = defaultdict(list)
    for row in _ask(connection, "divisions"):
        key = source, board, name = tuple(row.pop(part) for part in DIVISION)
        division = Division(
            name=name,
            **row,
            places=[Standing(**place) for place in places[key]],
            cohorts=[Cohort(**cohort) for cohort in cohorts[key]],
            records=[Record(**record) for record in records[(drawn.get(key),)]],
            flags=[_flag(flag) for flag in flags[key]],
            caveats=caveats_on(doubts, [dict(zip(DIVISION, key, strict=True))]),
        )
        divisions[source, board].append(division)
    return divisions


def _flag(row: Row) -> Flag:
    # The shapes of one late submission all get the same sentence.
    examples = dict.fromkeys(Example(**example) for example in row["examples"])
    return Flag(row["name"], row["run_count"], list(examples))


def _ask(connection: Connection, name: str, **parameters: Any) -> list[Row]:
    sql = (files("warehouse.report") / "queries" / f"{name}.sql").read_text(encoding="utf-8")
    return rows(connection, sql, parameters)


def _grouped(found: list[Row], *names: str) -> dict[Key, list[Row]]:
    """The rows in their order, under the named columns and without them."""
    groups: dict[Key, list[Row]] = defaultdict(list)
    for row in found:
        groups[tuple(row.pop(name) for name in names)].append(row)
    return groups
