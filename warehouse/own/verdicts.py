"""Whether a series' newest point left the level of those before it. Costs are logarithms, and higher is worse."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from warehouse.own import noise
from warehouse.own.noise import Noise, Sample

HISTORY, LEVEL, SPIKES_WITHIN = 50, 12, 20
"""How many points tell the noise, the level, and whether the runner is often disturbed."""


class Verdict(NamedTuple):
    name: str
    level: float
    """The cost that it was compared with."""
    skipped: int = 0
    """How many of the last points stood alone, and so are not the level."""


def verdict(
    history: Sequence[Sample], head: Sample, prior: Noise, series_count: int, min_change: float, is_fixed: bool = False
) -> Verdict:
    """`history` ends in the base. If that `is_fixed`, it is the level by itself."""
    history = history[-HISTORY:]
    costs, base, least = [sample.cost for sample in history], history[-1], math.log1p(min_change)
    limit = noise.expected(costs, min(base.repeats, head.repeats), prior).limit(series_count)
    level, skipped = ([base.cost], 0) if is_fixed else _level(costs, max(least, limit * math.sqrt(2)))
    middle = statistics.median(level)
    if skipped and head.cost < middle - least:
        # It keeps some or all of what the base won, so that was no luck.
        level, skipped, middle = [base.cost], 0, base.cost
    change = head.cost - middle
    if abs(change) < least - 1e-12 or change == 0:
        return Verdict("same", middle, skipped)
    error = math.hypot(head.error, base.error if len(level) < 3 else 0)
    noisy = max(limit * math.sqrt(1 + (math.pi / 2 if level[2:] else 1) / len(level)), 3 * error)
    is_confirmed = bool(skipped) and (base.cost - middle) / change > 0.5
    spikes = [each for each in noise.lone_excursions(costs[-SPIKES_WITHIN:], limit) if each / change > 0.8]
    if abs(change) <= max(noisy, _reported(history, head)) or (spikes[1:] and not is_confirmed):
        return Verdict("uncertain", middle, skipped)
    return Verdict("slower" if change > 0 else "faster", middle, skipped)


def _level(costs: Sequence[float], tolerance: float) -> tuple[list[float], int]:
    """The recent points around the last two that agree, and how many came after those."""
    for skipped in range(min(LEVEL, len(costs) - 1)):
        recent = costs[: len(costs) - skipped][-LEVEL:]
        usual = statistics.median(recent[-5:])
        if min(abs(recent[-1] - recent[-2]), abs(recent[-1] - usual) if recent[3:] else math.inf) > tolerance:
            continue
        centre = usual if abs(recent[-1] - usual) <= tolerance else recent[-1]
        level = [cost for cost in recent if abs(cost - centre) <= tolerance]
        if len(level) > 2 or not skipped:
            return level, skipped
    return [costs[-1]], 0


def _reported(history: Sequence[Sample], head: Sample) -> float:
    """The files' own noise counts until the history shows what it does to a point, or when the head has far more."""
    if len(history) < 8:
        return max(head.scatter, history[-1].scatter)
    return head.scatter * (head.scatter > 2 * statistics.median(sample.scatter for sample in history))
