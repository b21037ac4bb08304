"""Each series of a project by commit, with its change points."""

import math

from warehouse.database import Row
from warehouse.own.change_points import find_steps
from warehouse.own.series import Series


def history_of(series: Series, min_change: float) -> list[Row]:
    """A row for each point. One that a note took out is not there."""
    points, described = list(series.points.values()), series.described
    timed = [point for point in points if point.values]
    steps, outliers = find_steps([point.cost for point in timed], min_change) if timed else ({}, set())
    step_at, outlying = {timed[n].commit: step for n, step in steps.items()}, {timed[n].commit for n in outliers}
    found = []
    for earlier, point in zip([None, *points], points, strict=False):
        step = step_at.get(point.commit)
        found.append(
            described
            | {
                "commit": point.commit,
                "at": point.timings[0]["ordered_at"],
                "value": point.value,
                "status": point.status,
                "is_change": step is not None,
                "verdict": step and ("slower" if step > 0 else "faster"),
                "change": step and math.expm1(-step if point.last["higher_is_better"] else step),
                "is_outlier": point.commit in outlying and step is None,
                "is_accepted": point.is_accepted,
                "implementation": point.last["implementation"],
                "differences": point.differences(earlier) if earlier else [],
                "timing_key": point.last["timing_key"],
            }
        )
    return found
