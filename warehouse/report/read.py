"""Gathering a report. Each query covers every board and is capped, so the report grows with boards and not runs."""

from collections import defaultdict
from collections.abc import Generator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from importlib.resources import files
from typing import Any

from warehouse import journal
from warehouse.contests.leaderboard import caveats, caveats_on
from warehouse.core.database import Connection, Row, rows
from warehouse.core.progress import Progress
from warehouse.home import Home
from warehouse.kernels.families import FAMILIES
from warehouse.report.access import opened
from warehouse.report.contents import Board, Cohort, Division, Example, Flag, Record, Report, Source, Standing
from warehouse.report.health import health
from warehouse.report.libraries import library_panels
from warehouse.report.projects import MOST_SERIES, projects
from warehouse.report.serving import serving_runs
from warehouse.rights import Uncovered, records_rights, uncovered
from warehouse.snapshots.audience import Audience
from warehouse.sources.samples import holds_sample

MOST_PLACES = 10
MOST_COHORTS = 6
"""Shown at once. A division's others are folded away."""
MOST_RECORDS = 60
MOST_EXAMPLES = 3
MOST_DOUBTS = 200
MOST_NEWS = 5
DIVISION = ("source", "board", "division")

Key = tuple[str | None, ...]


@dataclass(frozen=True)
class Detail:
    """How many of each a report holds: for a division, a board, a kind of flag or a serving scenario."""

    places: int = MOST_PLACES
    cohorts: int = 300
    records: int = MOST_RECORDS
    examples: int = MOST_EXAMPLES
    authors: int = 1000
    flags: int = 100
    serving: int = 100
    series: int = MOST_SERIES
    layers: float = 1
    """The share of the libraries' sizes."""


DETAILS = (
    Detail(),
    Detail(cohorts=30, records=30, authors=300, flags=50, serving=50, series=20),
    Detail(cohorts=30, records=30, authors=300, flags=50, serving=50, series=20, layers=0.8),
    Detail(cohorts=MOST_COHORTS, records=15, examples=1, authors=100, flags=25, serving=20, series=8, layers=0.5),
    Detail(places=3, cohorts=2, records=8, examples=1, authors=30, flags=10, serving=10, series=4, layers=0.2),
    Detail(places=1, cohorts=1, records=2, examples=1, authors=5, flags=5, serving=5, series=2, layers=0),
)
"""The first that makes a small enough page is used."""


def reports(home: Home, now: datetime, audience: Audience, progress: Progress) -> Generator[Report, None, None]:
    """The same report in less and less detail."""
    with opened(home, audience, progress) as connection:
        is_snapshot, names = not home.database.exists(), audience.sources(connection)
        known = {} if is_snapshot else health(home, now, audience)
        outside, rejects = uncovered(connection, names), _grouped(_ask(connection, "rejects"), "source")
        ask = partial(_ask, connection, sources=names)
        sources = []
        for row in ask("sources"):
            status = known.get(row["name"])
            problems = status.problems if status else ()
            sources.append(Source(**row, status=status, boards=[], rejects=rejects[row["name"],], problems=problems))
        own, own_count = projects(connection, names)
        report = Report(
            made_at=now,
            is_demo=home.demo_marker.exists() or holds_sample(connection),
            is_snapshot=is_snapshot,
            sources=sources,
            uncovered=outside if records_rights(connection) else None,
            build_failure=known[journal.BUILD].problems[0] if journal.BUILD in known else None,
            libraries=ask("libraries", families=list(FAMILIES)),
            news=ask("news", most=MOST_NEWS),
            serving_runs=serving_runs(connection, names),
            faults=ask("faults", most=MOST_DOUBTS),
            beyond_peak=ask("beyond_peak", most=MOST_DOUBTS),
            projects=own,
            project_count=own_count,
        )
        panels = library_panels(connection, names)
        for detail in DETAILS:
            boards = _boards(connection, outside, names, detail)
            yield replace(
                report,
                sources=[replace(source, boards=boards[source.name]) for source in sources],
                panels=[panel.for_page(detail.layers) for panel in panels],
                flags=ask("flag_list", flags=detail.flags),
                serving=ask("serving", serving=detail.serving),
                projects=[replace(each, histories=each.histories[: detail.series]) for each in own],
                authors_searched=detail.authors,
            )


def _boards(connection: Connection, outside: Uncovered, sources: list[str], detail: Detail) -> dict[str, list[Board]]:
    """By source."""
    divisions = _divisions(connection, detail)
    boards: dict[str, list[Board]] = defaultdict(list)
    for row in _ask(connection, "boards", sources=sources, authors=detail.authors):
        source = row.pop("source")
        is_unlicensed = f"{source}:{row['name']}" in outside.unlicensed_boards
        boards[source].append(Board(**row, divisions=divisions[source, row["name"]], is_unlicensed=is_unlicensed))
    return boards


def _divisions(connection: Connection, detail: Detail) -> dict[Key, list[Division]]:
    """By source and board."""
    places = _grouped(_ask(connection, "standings", places=detail.places), *DIVISION)
    cohorts = _grouped(_ask(connection, "cohorts", cohorts=detail.cohorts), *DIVISION)
    flags = _grouped(_ask(connection, "flags", examples=detail.examples), *DIVISION)
    drawn = {key: own[0]["comparison_key"] for key, own in cohorts.items()}
    records = _grouped(_ask(connection, "records", keys=list(drawn.values()), records=detail.records), "comparison_key")
    doubts = caveats(connection)

    divisions: dict[Key, list[Division]] = defaultdict(list)
    for row in _ask(connection, "divisions"):
        key = source, board, name = tuple(row.pop(part) for part in DIVISION)
        if name is None and not (places[key] or cohorts[key]):
            continue  # Attempts that never ran have no division. The board's count includes them.
        division = Division(
            name=name,
            **row,
            places=[Standing(**place) for place in places[key]],
            cohorts=[Cohort(**cohort) for cohort in cohorts[key]],
            records=[Record(**record) for record in records[(drawn.get(key),)]],
            flags=[_flag(flag) for flag in flags[key]],
            caveats=caveats_on(doubts, dict(zip(DIVISION, key, strict=True))),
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
