"""The histories of a user's own projects, for the report."""

from collections.abc import Sequence

from warehouse.core.database import Connection, column
from warehouse.projects.gate import judge
from warehouse.projects.history import HistoryPoint, history_of
from warehouse.projects.lineage import Lineage
from warehouse.projects.regressions import MIN_CHANGE
from warehouse.projects.series import read_project
from warehouse.report.contents import Project

MOST_PROJECTS = 12
MOST_SERIES = 40
MOST_POINTS = 400


def projects(connection: Connection, sources: Sequence[str]) -> tuple[list[Project], int]:
    """The most recently changed ones of these sources, and how many there are."""
    names = column(
        connection,
        "select project from timings where project is not null and run_key is null and withdrawn_at is null "
        "and list_contains(?::varchar[], source) group by project order by max(first_seen_at) desc, project",
        [sources],
    )
    return [_project(connection, name) for name in names[:MOST_PROJECTS]], len(names)


def _project(connection: Connection, name: str) -> Project:
    whole = read_project(connection, name)
    lineage = Lineage(whole)
    # A history needs later commits to confirm a step, so the newest is judged by the gate.
    judged = judge(lineage, None, lineage.newest())
    project = judged.project if judged.base else whole
    slowed = {row["timing_key"]: row["change"] for row in judged.slower}
    histories = []
    for series in project.series:
        if points := [point for point in history_of(series, MIN_CHANGE) if point["value"]][-MOST_POINTS:]:
            if points[-1]["timing_key"] in slowed:
                points[-1] |= {"is_change": True, "verdict": "slower", "change": slowed[points[-1]["timing_key"]]}
            histories.append(points)
    histories.sort(key=_interest)
    verdict = judged.not_judged or judged.heading
    return Project(name, len(project.commits), len(project.series), histories[:MOST_SERIES], verdict, judged.passes)


def _interest(points: Sequence[HistoryPoint]) -> tuple[bool, float]:
    is_slowed = any("slower" in (point["verdict"], point["drift_verdict"]) for point in points)
    return not is_slowed, -max(abs(point["change"] or 0) for point in points)
