"""Whether each case of a commit is slower than at its base. Costs are logarithms, and higher is worse."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from warehouse.projects import noise
from warehouse.projects.noise import Noise, Sample

HISTORY = 50
"""How many commits tell the noise."""
FEWEST_TOGETHER = 5
"""So many cases show what a runner did to all of them."""


@dataclass(frozen=True)
class Measured:
    """One case."""

    history: dict[int, Sample]
    """By the commit's place in the project, oldest first. The last one is the base."""
    head: Sample
    is_base_chosen: bool = False
    """By a person, so it is not doubted."""

    @property
    def base(self) -> Sample:
        return next(reversed(self.history.values()))


class Verdict(NamedTuple):
    name: str
    is_base_in_doubt: bool = False


@dataclass(frozen=True)
class _Runners:
    """What the machines did to all of a project's cases alike."""

    offsets: Mapping[int, float]
    """At each commit of the history."""
    swing: float
    """How far they have often moved the cases, both up and down. A change to the code moves them once."""
    shift: float
    """The part of the head's change that they may have caused."""


def verdicts(cases: Sequence[Measured], min_change: float) -> list[Verdict]:
    changes = [case.head.cost - case.base.cost for case in cases]
    prior, runners = noise.pooled(changes), _runners(cases, changes)
    return [_verdict(case, runners, prior, len(cases), math.log1p(min_change)) for case in cases]


def _runners(cases: Sequence[Measured], changes: Sequence[float]) -> _Runners:
    if len(cases) < FEWEST_TOGETHER:
        return _Runners({}, 0, 0)
    places = sorted({place for case in cases for place in case.history})[-HISTORY:]
    offsets, steps = {places[0]: 0.0}, []
    for before, after in pairwise(places):
        both = [case.history for case in cases if before in case.history and after in case.history]
        moves = [history[after].cost - history[before].cost for history in both]
        steps.append(statistics.median(moves) if len(moves) >= FEWEST_TOGETHER else 0)
        offsets[after] = offsets[before] + steps[-1]
    # Often is twice, and at one commit in eight.
    often, steps = max(2, math.ceil(len(steps) / 8)), sorted(steps)
    swing = 1.5 * max(min(steps[-often], -steps[often - 1]), 0) if len(steps) >= often else 0
    return _Runners(offsets, swing, min(max(statistics.median(changes), -swing), swing))


def _verdict(case: Measured, runners: _Runners, prior: Noise, case_count: int, least: float) -> Verdict:
    base, head = case.base, case.head
    if abs(head.cost - base.cost) < max(least - 1e-12, 1e-12):
        return Verdict("same")
    recent = list(case.history.items())[-HISTORY:]
    history = [sample for _, sample in recent]
    own_costs = [sample.cost - runners.offsets.get(place, 0) for place, sample in recent]
    limit = math.sqrt(2) * noise.expected(own_costs, min(base.repeats, head.repeats), prior).limit(case_count)
    beyond = max(least - 1e-12, limit, 3 * math.hypot(head.error, base.error), _reported(history, head))

    def against(baseline: float) -> str:
        change = head.cost - baseline
        if math.copysign(1, change) * (change - runners.shift) <= beyond:
            return "uncertain"
        return "slower" if change > 0 else "faster"

    usual = None if case.is_base_chosen else _doubted_for(history, max(least, limit) + runners.swing)
    if usual is not None and against(usual) != against(base.cost):
        return Verdict("uncertain", is_base_in_doubt=True)
    return Verdict(against(base.cost))


def _doubted_for(history: Sequence[Sample], tolerance: float) -> float | None:
    """The cost before the base, if the base stands apart from it and has no repeats that agree."""
    *earlier, base = history
    if not earlier:
        return None
    usual = statistics.median(sample.cost for sample in earlier[-5:])
    gap = min(abs(base.cost - usual), abs(base.cost - earlier[-1].cost))
    is_believed = gap <= tolerance or (base.repeats > 1 and base.spread < gap / 4)
    return None if is_believed else usual


def _reported(history: Sequence[Sample], head: Sample) -> float:
    """The files' own noise counts until the history shows what it does to a point, or when the head has far more."""
    if len(history) < 8:
        return max(head.scatter, history[-1].scatter)
    is_unusual = head.scatter > 2 * statistics.median(sample.scatter for sample in history)
    return head.scatter if is_unusual else 0
