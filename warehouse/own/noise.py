"""Whether a change in a series is more than its noise. Values are logarithms, turned so that higher is worse."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

ASSUMED_NOISE = 0.01
"""What is assumed at least, until a series has a history."""
MOST_POOLED_NOISE = 0.03
"""Cases that moved further apart than this were probably changed, and not disturbed."""
FEWEST_POOLED = 8
HISTORY = 50
CHANCE = 0.0007
"""Of a false alarm in each direction, for noise that is normal."""
MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Noise:
    deviation: float
    """Of one point."""
    freedom: float
    """How well that is known, in degrees of freedom."""

    def limit(self, series_count: int) -> float:
        """How far noise may take one point. The more series are compared, the further the worst of them goes."""
        from scipy.special import stdtrit

        return self.deviation * float(stdtrit(self.freedom, 1 - min(CHANCE, 0.05 / series_count)))


def pooled(changes: Sequence[float]) -> Noise:
    """From how differently a project's cases moved between two commits. What they all did alike is no noise."""
    if len(changes) < FEWEST_POOLED:
        return Noise(ASSUMED_NOISE, 6)
    middle = statistics.median(changes)
    spread = MAD_TO_DEVIATION * statistics.median(abs(change - middle) for change in changes) / math.sqrt(2)
    return Noise(min(max(spread, ASSUMED_NOISE), MOST_POOLED_NOISE), min(6 + len(changes) / 2, 30))


def of_history(values: Sequence[float]) -> Noise:
    """From the differences between neighbours, without the few large ones that steps and outliers make."""
    steps = [abs(after - before) for before, after in pairwise(values)]
    if not steps:
        return Noise(0, 0)
    usual = MAD_TO_DEVIATION * statistics.median(steps)
    kept = [step for step in steps if step <= max(4 * usual, ASSUMED_NOISE)]
    return Noise(math.sqrt(statistics.fmean(step**2 for step in kept) / 2), 0.6 * len(kept))


def is_beyond_noise(history: Sequence[float], value: float, reported: float, prior: Noise, series_count: int) -> bool:
    """`history` ends in the point that `value` is compared with. `reported` is their own uncertainty."""
    history = history[-HISTORY:]
    own = of_history(history) if len(history) > 3 else Noise(0, 0)
    # The assumption gives way as the history grows.
    assumed, weight = max(prior.deviation, reported), prior.freedom if len(history) < 8 else 2
    variance = (weight * assumed**2 + own.freedom * own.deviation**2) / (weight + own.freedom)
    limit = Noise(math.sqrt(variance), weight + own.freedom).limit(series_count)
    change = value - history[-1]
    if sum(excursion / change >= 1 for excursion in lone_excursions(history, limit)) > 1:
        return False  # It has been this far out and back before.
    level = _level(history, limit)
    if len(level) < 5:
        return abs(change) > limit * math.sqrt(2)
    beyond = (value - statistics.median(level)) * math.copysign(1, change)
    return beyond > limit * math.sqrt(1 + math.pi / 2 / len(level))


def lone_excursions(values: Sequence[float], limit: float) -> list[float]:
    """How far each point stands out that is beyond both its neighbours by more than `limit`."""
    offsets = (trio[1] - statistics.median(trio) for trio in zip(values, values[1:], values[2:], strict=False))
    return [offset for offset in offsets if abs(offset) > limit]


def _level(history: Sequence[float], limit: float) -> list[float]:
    """The last points that agree with each other. Their median is steadier than the last one alone."""
    middle = statistics.median(history[-12:])
    is_near = [abs(value - middle) <= limit * 0.75 for value in history[-12:]]
    return list(history[-12:]) if is_near[-1] and sum(is_near) >= 0.8 * len(is_near) else []
