"""How noisy a series is. Values are logarithms, turned so that higher is worse."""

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
CHANCE = 0.0007
"""Of a false alarm in each direction, for noise that is normal."""
JOB_CHANCE = 0.01
"""The same for any of a project's cases."""
MOST_SCATTER_OF_TWO = 0.1
MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Sample:
    """The repeats of one case at one commit."""

    cost: float
    repeats: int = 1
    error: float = 0
    """The standard error of the cost, by the repeats or by the file."""
    scatter: float = 0
    """How far single samples deviate, as the file reports it."""
    spread: float = 0
    """How far a repeat typically is from the cost."""

    @classmethod
    def of(cls, costs: Sequence[float], error: float = 0, scatter: float = 0) -> "Sample":
        """One disturbed repeat moves neither the cost nor, by much, its error."""
        if len(costs) == 2:
            cost, spread = min(costs), abs(costs[0] - costs[1])
            deviation = min(spread / math.sqrt(2), MOST_SCATTER_OF_TWO)
        else:
            cost = statistics.median(costs)
            spread = statistics.median(abs(each - cost) for each in costs)
            deviation = MAD_TO_DEVIATION * spread
        root = math.sqrt(len(costs))
        error = max(1.25 * deviation, math.log1p(error))
        return cls(cost, len(costs), error / root, math.log1p(scatter) / root, spread)


@dataclass(frozen=True)
class Noise:
    deviation: float
    """Of one point."""
    freedom: float
    """How well that is known, in degrees of freedom."""

    def limit(self, series_count: int) -> float:
        """How far noise may take one point. The more series are compared, the further the worst of them goes."""
        from scipy.special import stdtrit

        return self.deviation * float(stdtrit(self.freedom, 1 - min(CHANCE, JOB_CHANCE / series_count)))


def pooled(changes: Sequence[float]) -> Noise:
    """From how differently a project's cases moved between two commits. What they all did alike is no noise."""
    if len(changes) < FEWEST_POOLED:
        return Noise(0, 6)
    middle = statistics.median(changes)
    spread = MAD_TO_DEVIATION * statistics.median(abs(change - middle) for change in changes) / math.sqrt(2)
    return Noise(min(spread, MOST_POOLED_NOISE), min(6 + len(changes) / 2, 30))


def of_history(values: Sequence[float]) -> Noise:
    """From the differences between neighbours, without the few large ones that steps and outliers make."""
    steps = [abs(after - before) for before, after in pairwise(values)]
    if not steps:
        return Noise(0, 0)
    usual = MAD_TO_DEVIATION * statistics.median(steps)
    kept = [step for step in steps if step <= max(4 * usual, ASSUMED_NOISE)]
    return Noise(math.sqrt(statistics.fmean(step**2 for step in kept) / 2), 0.6 * len(kept))


def expected(history: Sequence[float], repeats: int, prior: Noise) -> Noise:
    """An assumption that gives way as the history grows. Half its variance is taken to average out over repeats."""
    own = of_history(history) if len(history) > 3 else Noise(0, 0)
    assumed = max(prior.deviation, ASSUMED_NOISE * math.sqrt((1 + 1 / repeats) / 2))
    weight = prior.freedom + min(2 * (repeats - 1), 14) if len(history) < 8 else 2
    variance = (weight * assumed**2 + own.freedom * own.deviation**2) / (weight + own.freedom)
    return Noise(math.sqrt(variance), weight + own.freedom)
