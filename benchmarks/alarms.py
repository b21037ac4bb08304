"""How often made-up series raise a false alarm, and how often a 10% step is found: python -m benchmarks.alarms"""

import math
import random
from dataclasses import dataclass

from warehouse.own import noise
from warehouse.own.change_points import find_steps
from warehouse.own.regressions import MIN_CHANGE

STEP = math.log(1.1)
LENGTH, STEP_AT, COMPARED_AFTER = 100, 60, 30


@dataclass(frozen=True)
class Runner:
    """Noise with heavy tails, of which a third carries over to the next commit, and now and then a disturbed run."""

    deviation: float
    disturbed: float

    def series(self, chance: random.Random, length: int) -> list[float]:
        values, drift = [], 0.0
        for _ in range(length):
            heavy = chance.gauss(0, 1) / math.sqrt(chance.gammavariate(4, 2) / 8) * math.sqrt(6 / 8)  # Student's t
            drift = drift / 3 + heavy * self.deviation * math.sqrt(8 / 9)
            values.append(drift + (math.log(chance.uniform(1.1, 1.5)) if chance.random() < self.disturbed else 0))
        return values


RUNNERS = (Runner(0.005, 0.005), Runner(0.01, 0.005), Runner(0.02, 0.005), Runner(0.03, 0.005), Runner(0.01, 0.03))


def is_slower(history: list[float], value: float) -> bool:
    """The verdict of `kwh regressions` on a project of one case."""
    is_large = value - history[-1] >= math.log1p(MIN_CHANGE)
    return is_large and noise.is_beyond_noise(history, value, 0, noise.pooled([]), 1)


def rates(runner: Runner, count: int) -> dict[str, float]:
    chance = random.Random(str(runner))
    hits = dict.fromkeys(("history: false", "history: found", "regressions: false", "regressions: found"), 0)
    hits |= {"first comparison: false": 0, "first comparison: found": 0}
    for _ in range(count):
        flat = runner.series(chance, LENGTH)
        stepped = flat[:STEP_AT] + [value + STEP for value in flat[STEP_AT:]]
        hits["history: false"] += bool(find_steps(flat, MIN_CHANGE)[0])
        hits["history: found"] += any(abs(at - STEP_AT) <= 1 for at in find_steps(stepped, MIN_CHANGE)[0])
        for name, length in (("regressions", COMPARED_AFTER), ("first comparison", 1)):
            hits[f"{name}: false"] += is_slower(flat[:length], flat[length])
            hits[f"{name}: found"] += is_slower(flat[:length], flat[length] + STEP)
    return {name: hit / count for name, hit in hits.items()}


if __name__ == "__main__":
    measured = {runner: rates(runner, 3000) for runner in RUNNERS}
    print("| Noise | Disturbed runs |", " | ".join(measured[RUNNERS[0]]), "|")
    for runner, shares in measured.items():
        print(
            f"| {runner.deviation:.1%} | {runner.disturbed:.1%} |", " | ".join(f"{s:.1%}" for s in shares.values()), "|"
        )
