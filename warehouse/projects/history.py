"""Each series of a project by commit, with its change points."""

import math
from datetime import datetime

from warehouse.projects.change_points import find_steps
from warehouse.projects.drift import DriftColumns, drift_columns, drift_of
from warehouse.projects.series import Described, Series


class HistoryPoint(Described, DriftColumns):
    commit: str
    at: datetime
    value: float | None
    status: str
    is_change: bool
    verdict: str | None
    change: float | None
    is_outlier: bool
    is_accepted: bool
    differences: list[str]
    timing_key: str


def series_name(row: Described) -> str:
    return f"{row['series']} · {row['gpu']}"


def history_of(series: Series, min_change: float) -> list[HistoryPoint]:
    """A row for each point. One that a note took out is not there."""
    points, described = list(series.points.values()), series.described
    timed = [point for point in points if point.values]
    costs = [point.sample.cost for point in timed]
    drift = drift_of(costs, min_change)
    # A drift would be cut into a staircase.
    steps, outliers = (
        find_steps(costs[: len(costs) - (drift.commits if drift else 0)], min_change) if timed else ({}, set())
    )
    step_at, outlying = {timed[n].commit: step for n, step in steps.items()}, {timed[n].commit for n in outliers}
    found = list[HistoryPoint]()
    for earlier, point in zip([None, *points], points, strict=False):
        step = step_at.get(point.commit)
        found.append(
            {
                **described,
                "commit": point.commit,
                "at": point.timings[0]["ordered_at"],
                "value": point.value,
                "status": point.status,
                "is_change": step is not None,
                "verdict": ("slower" if step > 0 else "faster") if step else None,
                "change": step and math.expm1(-step if point.last["higher_is_better"] else step),
                **drift_columns(drift if timed and point is timed[-1] else None, point.last["higher_is_better"]),
                "is_outlier": point.commit in outlying and step is None,
                "is_accepted": point.is_accepted,
                "implementation": point.last["implementation"],
                "differences": point.differences(earlier) if earlier else [],
                "timing_key": point.last["timing_key"],
            }
        )
    return found
