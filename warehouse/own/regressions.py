"""Comparing two commits of a project, case by case."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from warehouse.core.database import Row
from warehouse.own import noise
from warehouse.own.drift import drift_columns, drift_of
from warehouse.own.series import Point, Project, Series
from warehouse.own.verdicts import Verdict, verdict

MIN_CHANGE = 0.05
VERDICTS = ("slower", "uncertain", "faster", "same")
OF_NOTE = ("failing", "vanished")
FAILURES = ("slower", "failed", "vanished", "uncertain")
IDENTITY = ("operation", "dtype", "implementation", "gpu", "metric")


@dataclass(frozen=True)
class _Pair:
    series: Series
    history: list[Point]
    """The timed points up to the base."""
    before: Point | None
    after: Point | None


def compare_commits(
    project: Project, base: str, head: str, min_change: float = MIN_CHANGE, is_base_fixed: bool = False
) -> list[Row]:
    """A row for each series that either commit has, the worst first. A fixed base stands without those before it."""
    pairs = _pairs(project, base, head)
    timed = [(p.history[-1], p.after) for p in pairs if p.history and p.after and p.after.values]
    prior = noise.pooled([after.sample.cost - before.sample.cost for before, after in timed])
    judge = partial(verdict, prior=prior, series_count=len(timed) or 1, min_change=min_change)
    found = [_judged(pair, judge, min_change, is_base_fixed) | {"base": base, "head": head} for pair in pairs]
    return sorted(found, key=lambda row: (VERDICTS.index(row["verdict"]), -abs(row["slowdown"] or 0), row["series"]))


def is_change(row: Row) -> bool:
    """Whether a person should be told of it."""
    if row["state"] in OF_NOTE or row["drift_verdict"] == "slower":
        return True
    return bool(row["state"] == "timed" and (row["verdict"] != "same" or row["is_accepted"]))


def failures(compared: Sequence[Row]) -> Counter[str]:
    """How many cases are in each of FAILURES. A job that compared nothing is uncertain."""
    found = Counter[str](uncertain=not any(row["change"] is not None for row in compared))
    for row in compared:
        found["slower"] += row["verdict"] == "slower"
        found["failed"] += row["status"] not in (None, "passed", "skipped")
        found["vanished"] += row["state"] == "vanished" or (row["state"], row["status"]) == ("failing", "skipped")
        found["uncertain"] += (row["state"], row["verdict"]) == ("timed", "uncertain")
    return found


def renamed_columns(compared: Sequence[Row]) -> Counter[str]:
    """The columns in which alone a case that vanished differs from a new one, with the number of such cases."""

    def without_each(row: Row, names: set[str]) -> Iterator[tuple[str, str]]:
        known = {name: row[name] for name in IDENTITY} | row["axes"]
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


def _judged(pair: _Pair, judge: Callable[..., Verdict], min_change: float, is_base_fixed: bool) -> Row:
    before, after, state = pair.before, pair.after, _state(pair.before, pair.after)
    row = pair.series.described | {
        "verdict": "same" if state == "untimed" else "uncertain",
        "state": state,
        "before": before and before.value,
        "after": after and after.value,
        "change": None,
        "slowdown": None,
        "status": after and after.status,
        "is_accepted": bool(after and after.is_accepted),
        "compared_with": before and before.commit,
        "history": len(pair.history),
        "differences": after.differences(before) if before and after else [],
        "timing_key": (after or before or pair.history[-1]).last["timing_key"],
        "is_base_passed_over": False,
        **drift_columns(None, False),
    }
    # Across a commit that failed, the last one that has a time stands in.
    history = pair.history or ([before] if before and before.values else [])
    if not (history and after and after.value):
        return row
    accepted = max((number for number, point in enumerate(history) if point.is_accepted), default=0)
    drift = None if after.is_accepted else drift_of([p.sample.cost for p in [*history[accepted:], after]], min_change)
    # A series that drifts has no level, and its head is not to blame for all of the drift.
    is_fixed = is_base_fixed or history[-1].is_accepted or drift is not None
    found = judge([point.sample for point in history], after.sample, is_fixed=is_fixed)
    base, higher_is_better = history[-1 - found.skipped], after.last["higher_is_better"]
    level = (base.value or 0) * math.exp((found.level - base.sample.cost) * (-1 if higher_is_better else 1))
    row |= {"before": level, "change": after.value / level - 1, "slowdown": math.expm1(after.sample.cost - found.level)}
    row |= {"compared_with": base.commit, "is_base_passed_over": bool(found.skipped)}
    if base.last["gpu"] != after.last["gpu"]:
        return row
    row |= drift_columns(drift, higher_is_better)
    if found.name == "same":
        return row | {"verdict": "same", "is_accepted": False}
    return row | {"verdict": "same" if after.is_accepted else found.name, "state": "timed"}


def _state(before: Point | None, after: Point | None) -> str:
    """timed, failing, vanished, new, fixed, or untimed where neither commit has a time."""
    had, has = bool(before and before.values), bool(after and after.values)
    if had:
        return "timed" if has else "failing" if after else "vanished"
    if has:
        return "fixed" if before else "new"
    return "failing" if after and not before and after.status != "skipped" else "untimed"
