"""The report's charts of timings: the libraries' sweeps, and the histories of a user's own projects."""

from collections import defaultdict
from collections.abc import Sequence

from warehouse.core.database import Connection, Row, column
from warehouse.own.history import history_of
from warehouse.own.regressions import MIN_CHANGE
from warehouse.own.series import read_project, short
from warehouse.publish.report.contents import Lines, Project
from warehouse.publish.report.lines import history_chart, size_chart

MOST_PROJECTS = 12
MOST_SERIES = 4
MOST_POINTS = 400
MOST_LINES = 5


def sweep_charts(points: Sequence[Row]) -> list[Lines]:
    charts: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for point in points:
        charts[f"{point['gpu']}, {point['dtype']}"][point["library"]].append((point["m"], point["tflops"]))
    caption = "TFLOP/s against m, with n = k = 4096."
    return [
        size_chart(title, caption, dict(list(lines.items())[:MOST_LINES]), "TFLOP/s") for title, lines in charts.items()
    ]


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
    project = read_project(connection, name)
    long_enough = [
        series for series in project.series if sum(bool(point.values) for point in series.points.values()) > 1
    ]
    histories = [[point for point in history_of(series, MIN_CHANGE) if point["value"]] for series in long_enough]
    histories.sort(key=lambda points: -max(abs(point["change"] or 0) for point in points))
    return Project(
        name, len(project.commits), len(project.series), [_history(points) for points in histories[:MOST_SERIES]]
    )


def _history(points: Sequence[Row]) -> Lines:
    shown, unit = points[-MOST_POINTS:], points[0]["unit"]
    changes = [f"{point['change']:+.0%} at {short(point['commit'])}" for point in shown if point["is_change"]]
    caption = f"Changes: {', '.join(changes[-6:])}." if changes else "No change." * (not shown[-1]["drift"])
    if drift := shown[-1]["drift"]:
        caption += f" It drifted by {drift:+.0%} over the last {shown[-1]['drift_commits']} commits."
    caption += f" In {unit}." * (unit != "ns") + f" The last {len(shown)} of {len(points):,} commits." * (
        len(shown) < len(points)
    )
    marks = [index for index, point in enumerate(shown) if point["is_change"]]
    values = [(point["commit"], point["value"]) for point in shown]
    return history_chart(f"{shown[0]['series']}, {shown[0]['gpu']}", caption, values, marks, unit)
