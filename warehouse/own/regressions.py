"""Comparing two commits of a project, case by case."""

import math
from collections import defaultdict
from dataclasses import dataclass

from warehouse.database import Row
from warehouse.errors import WarehouseError
from warehouse.own import noise
from warehouse.own.series import Point, Project, Series

MIN_CHANGE = 0.05
VERDICTS = ("slower", "uncertain", "faster", "same")
OF_NOTE = ("failing", "vanished")


@dataclass(frozen=True)
class _Pair:
    series: Series
    history: list[Point]
    """The base's point, after the timed ones before it."""
    before: Point | None
    after: Point | None


def commits_to_compare(project: Project, base: str | None, head: str | None) -> tuple[str | None, str]:
    """By default the newest and the one before it. A first commit has no base."""
    head = project.commit(head) if head else project.commits[-1]
    earlier = project.commits[: project.commits.index(head)]
    base = project.commit(base) if base else next(reversed(earlier), None)
    if base == head:
        raise WarehouseError(f"--base and --head are both {head}. Give two commits.")
    return base, head


def compare_commits(project: Project, base: str, head: str, min_change: float = MIN_CHANGE) -> list[Row]:
    """A row for each series that either commit has, the worst first."""
    pairs = _pairs(project, base, head)
    changes = [
        p.after.cost - p.before.cost for p in pairs if p.before and p.after and p.before.values and p.after.values
    ]
    prior = noise.pooled(changes)
    found = [_judged(pair, prior, len(changes), min_change) | {"base": base, "head": head} for pair in pairs]
    return sorted(found, key=lambda row: (VERDICTS.index(row["verdict"]), -abs(row["slowdown"] or 0), row["series"]))


def is_change(row: Row) -> bool:
    """Whether a person should be told of it."""
    return row["state"] in OF_NOTE or (row["state"] == "timed" and (row["verdict"] != "same" or row["is_accepted"]))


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


def _judged(pair: _Pair, prior: noise.Noise, count: int, min_change: float) -> Row:
    before, after = pair.before, pair.after
    row = pair.series.described | {
        "verdict": "uncertain",
        "state": _state(before, after),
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
    }
    if not (before and after and before.value and after.value):
        return row | ({"verdict": "same"} if row["state"] == "untimed" else {})
    growth = after.cost - before.cost
    row |= {"change": after.value / before.value - 1, "slowdown": math.expm1(growth)}
    if before.last["gpu"] != after.last["gpu"]:
        return row
    if abs(growth) < math.log1p(min_change) - 1e-12 or growth == 0:
        return row | {"verdict": "same", "is_accepted": False}
    if after.is_accepted:
        return row | {"verdict": "same"}
    reported = max(before.uncertainty, after.uncertainty)
    if noise.is_beyond_noise([point.cost for point in pair.history], after.cost, reported, prior, count):
        row["verdict"] = "slower" if growth > 0 else "faster"
    return row


def _state(before: Point | None, after: Point | None) -> str:
    """timed, failing, vanished, new, fixed, or untimed where neither commit has a time."""
    had, has = bool(before and before.values), bool(after and after.values)
    if had:
        return "timed" if has else "failing" if after else "vanished"
    if has:
        return "fixed" if before else "new"
    return "failing" if after and not before and after.status != "skipped" else "untimed"
