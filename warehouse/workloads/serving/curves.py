"""Times along a measured curve: one server at several concurrencies."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from math import exp, log, sqrt

from warehouse.workloads.serving.runs import Run


class Curve:
    def __init__(self, runs: Iterable[Run]) -> None:
        """Of several at one concurrency, the last counts."""
        by_batch = {run.setup.batch: run for run in runs}
        self.batches = sorted(by_batch)
        self.runs = [by_batch[batch] for batch in self.batches]

    def covers(self, batch: int) -> bool:
        return self.batches[0] <= batch <= self.batches[-1]

    def newest_at(self, batch: int) -> "Curve":
        """Without the older runs that this batch does not need, since a server gets faster over the months."""
        if batch in self.batches:
            return self
        sides = ([run.date or "" for run in self.runs if (run.setup.batch < batch) == side] for side in (True, False))
        since = min(map(max, sides))
        return Curve(run for run in self.runs if (run.date or "") >= since)

    def around(self, batch: int) -> list[Run]:
        """The run at a batch that it covers, or else the two on either side."""
        place = bisect_left(self.batches, batch)
        return self.runs[place - (self.batches[place] != batch) : place + 1]

    def gap(self, batch: int) -> float:
        """The geometric mean of the doublings to the runs on either side."""
        found = self.around(batch)
        return sqrt(log(batch / found[0].setup.batch, 2) * log(found[-1].setup.batch / batch, 2))

    def at(self, batch: int, measure: str) -> float | None:
        """A field of its runs, by a monotone cubic through their logarithms. None if a run beside it lacks that."""
        beside = [getattr(run, measure) for run in self.around(batch)]
        if not all(beside) or len(beside) == 1:
            return beside[0] if all(beside) else None
        known = [run for run in self.runs if getattr(run, measure)]
        xs, ys = [log(run.setup.batch) for run in known], [log(getattr(run, measure)) for run in known]
        return exp(_cubic(xs, ys, log(batch)))


def curves_of(runs: Iterable[Run]) -> list[Curve]:
    by_key: dict[str, list[Run]] = {}
    for run in runs:
        by_key.setdefault(run.curve_key, []).append(run)
    return list(map(Curve, by_key.values()))


def _cubic(xs: Sequence[float], ys: Sequence[float], x: float) -> float:
    """It stays between its two points. SciPy has the like, and takes longer to import than a question does."""
    left = bisect_left(xs, x) - 1
    width, rise = xs[left + 1] - xs[left], ys[left + 1] - ys[left]
    part = (x - xs[left]) / width
    leaving, arriving = (_slope(xs, ys, place) * width - rise for place in (left, left + 1))
    return ys[left] + part * rise + part * (1 - part) * ((1 - part) * leaving - part * arriving)


def _slope(xs: Sequence[float], ys: Sequence[float], place: int) -> float:
    """The harmonic mean of those on its two sides, and 0 at a turn. At an end, that of a parabola."""
    if len(xs) == 2:
        return (ys[1] - ys[0]) / (xs[1] - xs[0])
    middle = min(max(place, 1), len(xs) - 2)
    before, after = ((ys[at + 1] - ys[at]) / (xs[at + 1] - xs[at]) for at in (middle - 1, middle))
    inner = 2 * before * after / (before + after) if before * after > 0 else 0
    return inner if place == middle else 2 * (before if place == 0 else after) - inner
