"""Two traces side by side."""

import json
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from statistics import median
from typing import cast

from warehouse.core.units import readable_ns
from warehouse.workloads.traces.profile import UNKNOWN, ProfileRow
from warehouse.workloads.traces.timeline import CategoryRow, Split

BY_KERNEL = ("graph", "no_launch", "no_operation", "merged")
"""The rows that are named after a kernel, which differs between GPUs."""
UNPRICED = ("latency_ns", "expected_ns", "low_ns", "high_ns", "bound_ns", "library", "version", "basis")


class ChangeRow(ProfileRow):
    before_ns: float | None
    """Its total_ns in the other trace. None if that lacks it."""
    before_calls: int | None
    before_latency_ns: float | None
    change_ns: float


class CategoryChangeRow(CategoryRow):
    before_ns: float
    change_ns: float


def changed_operations(now: Sequence[ProfileRow], before: Sequence[ProfileRow]) -> list[ChangeRow]:
    """The largest change first. The kernels that only one trace has, and no operation, are joined by category."""
    shared = set(map(_key, now)) & set(map(_key, before))

    def joined(rows: Iterable[ProfileRow]) -> dict[Hashable, ProfileRow]:
        return _by(
            _key, (row if _key(row) in shared or row["no_shape"] not in BY_KERNEL else _pooled(row) for row in rows)
        )

    new, old, found = joined(now), joined(before), []
    for key in new | old:
        then = old.get(key)
        row = new.get(key) or _gone(old[key])
        change = {
            "before_ns": then and then["total_ns"],
            "before_calls": then and then["calls"],
            "before_latency_ns": then and then["latency_ns"],
            "change_ns": row["total_ns"] - (then["total_ns"] if then else 0),
        }
        found.append(cast(ChangeRow, {**row, **change}))
    return sorted(found, key=lambda row: (-abs(row["change_ns"]), row["operation"]))


def changed_categories(now: Split, before: Split) -> list[CategoryChangeRow]:
    new, old = ({row["category"]: row for row in split.rows} for split in (now, before))
    found = []
    for name in new | old:
        row, then = (
            rows.get(name, CategoryRow(category=name, total_ns=0, share=0, hidden_ns=0)) for rows in (new, old)
        )
        found.append(CategoryChangeRow(**row, before_ns=then["total_ns"], change_ns=row["total_ns"] - then["total_ns"]))
    return sorted(found, key=lambda row: -abs(row["change_ns"]))


def notes_on_changes(found: Sequence[ChangeRow]) -> Iterator[str]:
    now, before = sum(row["total_ns"] for row in found), sum(row["before_ns"] or 0 for row in found)
    yield f"The kernels take {readable_ns(now)}, and took {readable_ns(before)} in the other trace."
    ratios = [row["calls"] / row["before_calls"] for row in found if row["calls"] and row["before_calls"]]
    if not ratios:
        yield "The traces have no operation and shape in common."
    elif not 0.95 < (usual := median(ratios)) < 1.05:
        yield f"This trace has {usual:.2g} times the other's calls, so compare the times of a call."


def _key(row: ProfileRow) -> Hashable:
    """Backends have names of their own for the same work."""
    name = row["family"] if row["family"] not in (None, "gemm") else re.sub("cudnn_|miopen_", "", row["operation"])
    return name, json.dumps(row["axes"], sort_keys=True), row["dims"], (row["dtype"] or "").removesuffix("fnuz")


def _by(key: Callable[[ProfileRow], Hashable], rows: Iterable[ProfileRow]) -> dict[Hashable, ProfileRow]:
    found: dict[Hashable, ProfileRow] = {}
    for row in rows:
        if (same := found.setdefault(key(row), row)) is not row:
            sums = {
                name: same[name] + row[name]
                for name in ("calls", "untimed_calls", "total_ns", "copy_ns", "share", "saving_ns")
            }
            timed_ns = sum((each["latency_ns"] or 0) * each["calls"] for each in (same, row))
            found[key(row)] = cast(
                ProfileRow, {**same, **sums, "latency_ns": timed_ns / sums["calls"] if timed_ns else None}
            )
    return found


def _pooled(row: ProfileRow) -> ProfileRow:
    return cast(ProfileRow, {**row, "operation": f"{row['category']}, by kernel name"})


def _gone(row: ProfileRow) -> ProfileRow:
    nothing = dict.fromkeys(("calls", "untimed_calls"), 0) | dict.fromkeys(
        ("total_ns", "copy_ns", "share", "saving_ns"), 0.0
    )
    return cast(
        ProfileRow,
        {**row, **nothing, **dict.fromkeys(UNPRICED), "verdict": UNKNOWN, "reason": "Only the other trace has it."},
    )
