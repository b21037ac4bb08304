"""A series that has been creeping, by steps that are each too small for a verdict. Costs are logarithms."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from warehouse.projects.noise import of_history

WINDOW, FEWEST_COMMITS = 50, 5
SURENESS = 8


class Drift(NamedTuple):
    commits: int
    growth: float


def drift_of(costs: Sequence[float], min_change: float) -> Drift | None:
    """If a level and then a straight line up to the last point fit far better than a step does."""
    costs, least = costs[-WINDOW:], math.log1p(min_change)
    if len(costs) <= FEWEST_COMMITS or max(costs) - min(costs) < least:
        return None
    import numpy as np

    values, places = np.array(costs) - statistics.fmean(costs), np.arange(len(costs))
    ramps = np.maximum(places - places[:-FEWEST_COMMITS, None], 0).astype(float)
    ramps -= ramps.mean(axis=1, keepdims=True)
    slopes = ramps @ values / (ramps**2).sum(axis=1)
    misfits = ((values - slopes[:, None] * ramps) ** 2).sum(axis=1)
    start = int(misfits.argmin())
    commits, growth = len(costs) - 1 - start, costs[-1] - statistics.median(costs[: start + 1])
    one_step = min(values[:cut].var() * cut + values[cut:].var() * (len(costs) - cut) for cut in places[1:])
    wobble = of_history(list(values - slopes[start] * ramps[start])).deviation
    is_large = min(abs(growth), abs(slopes[start]) * commits) >= max(least, SURENESS * wobble)
    is_gradual = np.abs(np.diff(values[start:])).max() < abs(growth) / 2 and misfits[start] < one_step / 1.5
    return Drift(commits, growth) if is_large and is_gradual else None


class DriftColumns(TypedDict):
    drift: float | None
    """The change of the value."""
    drift_commits: int | None
    drift_verdict: str | None


def drift_columns(drift: Drift | None, higher_is_better: bool) -> DriftColumns:
    if not drift:
        return DriftColumns(drift=None, drift_commits=None, drift_verdict=None)
    change = math.expm1(-drift.growth if higher_is_better else drift.growth)
    way = "slower" if drift.growth > 0 else "faster"
    return DriftColumns(drift=change, drift_commits=drift.commits, drift_verdict=way)
