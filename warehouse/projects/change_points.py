"""Where a series stepped to another level. Values are logarithms."""

import math
import statistics
from collections.abc import Sequence
from itertools import pairwise

from warehouse.projects.noise import of_history

SHORTEST_LEVEL = 3
LEAST_NOISE = 0.002
SURENESS = 8
"""Standard errors by which two levels must differ."""
PENALTY = 4
"""Times the variance and the logarithm of the length. The usual criterion has 2, and finds too many in real noise."""


def find_steps(values: Sequence[float], min_change: float) -> tuple[dict[int, float], set[int]]:
    """The size of each step by the index of its first point, and the indices of the lone outliers."""
    noise = max(of_history(values).deviation, LEAST_NOISE)
    starts: list[int] = []
    if len(values) >= 2 * SHORTEST_LEVEL:
        import numpy as np
        import ruptures

        detector = ruptures.KernelCPD(kernel="linear", min_size=SHORTEST_LEVEL)
        calm = np.array(_without_outliers(values, noise)) - values[0]
        starts = [
            int(end) for end in detector.fit_predict(calm, pen=PENALTY * noise**2 * math.log(len(values) + 20))[:-1]
        ]
    if len(values) >= SHORTEST_LEVEL + 2 and _starts_apart(values, noise):
        starts = [2, *(start for start in starts if start > SHORTEST_LEVEL + 1)]
    while True:
        bounds = list(pairwise([0, *starts, len(values)]))
        levels = [statistics.median(values[start:end]) for start, end in bounds]
        steps = {start: after - before for start, (before, after) in zip(starts, pairwise(levels), strict=True)}
        lengths = [end - start for start, end in bounds]
        # Noise that drifts or has long tails fakes short levels, so the shorter they are, the more they must differ.
        errors = [noise * math.sqrt(1 / before + 1 / after) for before, after in pairwise(lengths)]
        least = {
            start: max(math.log1p(min_change), SURENESS * error) for start, error in zip(starts, errors, strict=True)
        }
        if not (small := [start for start in steps if abs(steps[start]) < least[start]]):
            break
        starts.remove(min(small, key=lambda start: abs(steps[start]) / least[start]))
    far = max(4 * noise, math.log1p(min_change))
    outliers = {
        index
        for (start, end), level in zip(bounds, levels, strict=True)
        for index in range(start, min(end, len(values) - 1))
        # What the newest points are, only later ones can tell.
        if abs(values[index] - level) > far
        and abs(values[-1] - values[index]) > far / 2
        and abs(values[index] - _local_median(values, index)) > far / 2
        and not _is_on_a_slope(values, index)
    }
    return steps, outliers if len(values) >= 2 * SHORTEST_LEVEL else set()


def _starts_apart(values: Sequence[float], noise: float) -> bool:
    """A first level may have two points, if they agree far better with each other than with the next three."""
    gap = min(abs(value - later) for value in values[:2] for later in values[2:5])
    return gap > 2 * max(abs(values[0] - values[1]), max(values[2:5]) - min(values[2:5]), noise)


def _local_median(values: Sequence[float], index: int) -> float:
    start = max(min(index - 2, len(values) - 5), 0)
    return statistics.median(values[start : start + 5])


def _is_on_a_slope(values: Sequence[float], index: int) -> bool:
    near = list(values[max(index - 2, 0) : index + 4])
    return near in (sorted(near), sorted(near, reverse=True)) and index > 0


def _without_outliers(values: Sequence[float], noise: float) -> list[float]:
    """A point far from the median of the five around it is replaced by that. A step's edges are not."""
    calm = []
    for index, value in enumerate(values):
        middle = _local_median(values, index)
        calm.append(middle if abs(value - middle) > 3 * noise else value)
    return calm
