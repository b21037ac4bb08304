"""How often made-up series raise a false alarm, and how often a 10% step is found: python -m benchmarks.alarms"""

import math
import random
from dataclasses import dataclass, replace
from itertools import product

from warehouse.projects.change_points import find_steps
from warehouse.projects.noise import Sample
from warehouse.projects.regressions import MIN_CHANGE
from warehouse.projects.verdicts import Measured, verdicts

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
JOB, CASES, REPEATS = Runner(0.01, 0.005), 150, 3
STEPPED = 20


def slowed(cases: list[Measured]) -> list[bool]:
    return [verdict.name == "slower" for verdict in verdicts(cases, MIN_CHANGE)]


def is_slower(history: list[float], value: float) -> bool:
    """The verdict of `kwh regressions` on a project of one case."""
    return slowed([Measured(dict(enumerate(map(Sample, history))), Sample(value))])[0]


def job_rates(commits: int, shared: float, jobs: int) -> tuple[float, float]:
    """The share of unchanged jobs that are red, and of 10% steps in a few of the cases that are found.

    `shared` is the part of the noise's variance that a commit's repeats have in common, and so cannot average out.
    """
    chance, red, found = random.Random(f"{commits} {shared}"), 0, 0
    by_commit, by_run = (
        Runner(JOB.deviation * math.sqrt(shared), 0),
        replace(JOB, deviation=JOB.deviation * math.sqrt(1 - shared)),
    )
    for _ in range(jobs):
        series = [
            [
                Sample.of([level + run for run in by_run.series(chance, REPEATS)])
                for level in by_commit.series(chance, commits + 1)
            ]
            for _ in range(CASES)
        ]
        cases = [Measured(dict(enumerate(history)), head) for *history, head in series]
        red += any(slowed(cases))
        stepped = [replace(case, head=replace(case.head, cost=case.head.cost + STEP)) for case in cases[:STEPPED]]
        found += sum(slowed(stepped + cases[STEPPED:])[:STEPPED])
    return red / jobs, found / jobs / STEPPED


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
    print("| Earlier commits | Noise that repeats share | Jobs falsely red | Steps found |")
    for commits, shared in product((1, 5, COMPARED_AFTER), (0, 0.5)):
        print("| {} | {:.0%} | {:.1%} | {:.1%} |".format(commits, shared, *job_rates(commits, shared, 1000)))
    measured = {runner: rates(runner, 3000) for runner in RUNNERS}
    print("| Noise | Disturbed runs |", " | ".join(measured[RUNNERS[0]]), "|")
    for runner, shares in measured.items():
        print(
            f"| {runner.deviation:.1%} | {runner.disturbed:.1%} |", " | ".join(f"{s:.1%}" for s in shares.values()), "|"
        )
