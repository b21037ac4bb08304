"""Comparing two commits of a project, case by case."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from warehouse.projects.drift import DriftColumns, drift_columns, drift_of
from warehouse.projects.series import Described, Point, Project, Series
from warehouse.projects.verdicts import Measured, Verdict, verdicts

MIN_CHANGE = 0.05
VERDICTS = ("slower", "uncertain", "faster", "same")
OF_NOTE = ("failing", "vanished")
FAILURES = ("slower", "failed", "vanished", "uncertain")
IDENTITY = ("operation", "dtype", "implementation", "gpu", "metric")


class ComparedCase(Described, DriftColumns):
    verdict: str
    state: str
    before: float | None
    after: float | None
    change: float | None
    slowdown: float | None
    status: str | None
    is_accepted: bool
    compared_with: str | None
    history: int
    differences: list[str]
    timing_key: str
    is_compared: bool
    is_base_in_doubt: bool
    base: str
    head: str


@dataclass(frozen=True)
class _Pair:
    series: Series
    history: list[Point]
    """The timed points up to the base."""
    before: Point | None
    after: Point | None

    @property
    def is_comparable(self) -> bool:
        return bool(self.history and self.after and self.after.values)


def compare_commits(
    project: Project, base: str, head: str, min_change: float, is_base_chosen: bool
) -> list[ComparedCase]:
    """A row for each series that either commit has, the worst first."""
    pairs = _pairs(project, base, head)
    timed = [pair for pair in pairs if pair.is_comparable]
    judged = verdicts([_measured(pair, is_base_chosen) for pair in timed], min_change)
    found = [_judged(pair, verdict, min_change) for pair, verdict in zip(timed, judged, strict=True)]
    found += [_described(pair) for pair in pairs if not pair.is_comparable]
    found.sort(key=lambda row: (VERDICTS.index(row["verdict"]), -abs(row["slowdown"] or 0), row["series"]))
    return [row | {"base": base, "head": head} for row in found]


def is_change(row: ComparedCase) -> bool:
    """Whether a person should be told of it."""
    if row["state"] in OF_NOTE or row["drift_verdict"] == "slower":
        return True
    return bool(row["state"] == "timed" and (row["verdict"] != "same" or row["is_accepted"]))


def failures(compared: Sequence[ComparedCase]) -> Counter[str]:
    """How many cases are in each of FAILURES."""
    found = Counter[str]()
    for row in compared:
        found["slower"] += row["verdict"] == "slower"
        found["failed"] += row["status"] not in (None, "passed", "skipped")
        found["vanished"] += row["state"] == "vanished" or (row["state"], row["status"]) == ("failing", "skipped")
        found["uncertain"] += (row["state"], row["verdict"]) == ("timed", "uncertain")
    return found


def renamed_columns(compared: Sequence[ComparedCase]) -> Counter[str]:
    """The columns in which alone a case that vanished differs from a new one, with the number of such cases."""

    def without_each(row: ComparedCase, names: set[str]) -> Iterator[tuple[str, str]]:
        known = {name: row.get(name) for name in IDENTITY} | row["axes"]
        return ((name, str(sorted((n, str(v)) for n, v in known.items() if n != name))) for name in names)

    gone, new = ([row for row in compared if row["state"] == state] for state in ("vanished", "new"))
    names = {*IDENTITY, *(name for row in [*gone, *new] for name in row["axes"])} if gone and new else set()
    arrived = {each for row in new for each in without_each(row, names)}
    return Counter(name for row in gone for name, rest in without_each(row, names) if (name, rest) in arrived)


def _pairs(project: Project, base: str, head: str) -> list[_Pair]:
    first, last, by_case = project.commits.index(base), project.commits.index(head), defaultdict(list)
    for series in project.series:
        if head in series.outliers and head not in series.points:
            continue
        points = list(series.points.values())
        before = series.points.get(base)
        if not before and (base in series.outliers or head in series.points):
            # The base did not run it, or is no witness. The last commit that did stands in.
            before = next((point for point in reversed(points) if point.order < first and point.commit != head), None)
        # A step that was accepted on the way is the new base.
        before = next((p for p in reversed(points) if p.is_accepted and p.values and first < p.order < last), before)
        history = [p for p in points if before and p.order <= before.order and p.values and p.commit != head]
        if before or head in series.points:
            by_case[series.case].append(_Pair(series, history, before, series.points.get(head)))
    pairs = []
    for alike in by_case.values():
        gone, new = [pair for pair in alike if not pair.after], [pair for pair in alike if not pair.before]
        if len(gone) == len(new) == 1:  # The same case on another GPU.
            alike = [
                *(p for p in alike if p.before and p.after),
                _Pair(new[0].series, [], gone[0].before, new[0].after),
            ]
        pairs += alike
    return pairs


def _measured(pair: _Pair, is_base_chosen: bool) -> Measured:
    assert pair.after
    history = {point.order: point.sample for point in pair.history}
    return Measured(history, pair.after.sample, is_base_chosen or pair.history[-1].is_accepted)


def _described(pair: _Pair) -> ComparedCase:
    """Without a verdict on its times."""
    before, after, state = pair.before, pair.after, _state(pair.before, pair.after)
    row: ComparedCase = {
        **pair.series.described,
        "verdict": "same" if state == "untimed" else "uncertain",
        "state": state,
        "before": before.value if before else None,
        "after": after.value if after else None,
        "change": None,
        "slowdown": None,
        "status": after.status if after else None,
        "is_accepted": bool(after and after.is_accepted),
        "compared_with": before.commit if before else None,
        "history": len(pair.history),
        "differences": after.differences(before) if before and after else [],
        "timing_key": (after or before or pair.history[-1]).last["timing_key"],
        "is_compared": False,
        "is_base_in_doubt": False,
        **drift_columns(None, False),
        "base": "",
        "head": "",
    }
    return _with_change(row, before, after) if before and after and state == "timed" else row


def _with_change(row: ComparedCase, base: Point, head: Point) -> ComparedCase:
    assert base.value and head.value
    return row | {
        "before": base.value,
        "change": head.value / base.value - 1,
        "slowdown": math.expm1(head.sample.cost - base.sample.cost),
        "compared_with": base.commit,
    }


def _judged(pair: _Pair, verdict: Verdict, min_change: float) -> ComparedCase:
    """Across a commit that failed, the last one that has a time is the base."""
    history, head = pair.history, pair.after
    assert head
    accepted = max((number for number, point in enumerate(history) if point.is_accepted), default=0)
    drift = None if head.is_accepted else drift_of([p.sample.cost for p in [*history[accepted:], head]], min_change)
    row = _with_change(_described(pair), history[-1], head)
    row = {**row, **drift_columns(drift, head.last["higher_is_better"])}
    row |= {"is_compared": True, "is_base_in_doubt": verdict.is_base_in_doubt}
    if verdict.name == "same":
        return row | {"verdict": "same", "is_accepted": False}
    return row | {"verdict": "same" if head.is_accepted else verdict.name, "state": "timed"}


def _state(before: Point | None, after: Point | None) -> str:
    """timed, failing, vanished, new, fixed, or untimed where neither commit has a time."""
    had, has = bool(before and before.values), bool(after and after.values)
    if had:
        return "timed" if has else "failing" if after else "vanished"
    if has:
        return "fixed" if before else "new"
    return "failing" if after and not before and after.status != "skipped" else "untimed"
