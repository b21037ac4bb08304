"""Where each GPU's span went, and what to do about it first."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from warehouse.core.units import readable_ns, readable_share
from warehouse.core.wording import counted, joined, listed
from warehouse.kernels.families import Array
from warehouse.workloads.traces.categories import CATEGORIES, COLLECTIVE, COPY, IDLE, OTHER, SMALL
from warehouse.workloads.traces.operations import Sorted

LONG_GAP_US = 5_000
"""Longer than a host takes between two launches."""
AT_THE_START = 0.02
"""The share of a GPU's work that may come before the gap in which the profiler starts."""
WORTH_MENDING = 0.15
NAMES = {
    "gemm": "GEMMs", "convolution": "convolutions", OTHER: "other kernels", SMALL: "small kernels",
    COLLECTIVE: "collectives", COPY: "copies",
}  # fmt: skip


class CategoryRow(TypedDict):
    category: str
    total_ns: float
    share: float
    hidden_ns: float
    """Its further time, during which a category that counts before it ran too."""


class Gaps(NamedTuple):
    at_start_us: float
    others_us: Array


class Split(NamedTuple):
    """Summed over the GPUs."""

    rows: list[CategoryRow]
    gaps: Gaps
    devices: int
    has_stacks: bool

    @property
    def span_ns(self) -> float:
        return sum(row["total_ns"] for row in self.rows)


def split_of(found: Sorted) -> Split:
    work, (totals, own) = found.work, np.zeros((2, len(CATEGORIES)))
    at_start, others, timed = 0.0, [], np.flatnonzero(work.us > 0)
    timed = timed[np.lexsort((work.start[timed], work.device[timed]))]
    by_device = np.split(timed, np.flatnonzero(np.diff(work.device[timed])) + 1)
    for mine in by_device:
        starts, categories = work.start[mine] - work.start[mine[0]], found.category_of[mine]
        ends = starts + work.us[mine]
        numbers = range(len(CATEGORIES))
        totals += np.diff([_busy(starts, ends, categories <= number) for number in numbers], prepend=0)
        own += [_busy(starts, ends, categories == number) for number in numbers]
        gaps = (starts[1:] - np.maximum.accumulate(ends)[:-1]).clip(0)
        is_start = (gaps > LONG_GAP_US) & (work.us[mine].cumsum()[:-1] < AT_THE_START * work.us[mine].sum())
        first = float(gaps[is_start].max(initial=0))
        at_start, gaps = at_start + first, gaps[(gaps > 0) & ~(is_start & (gaps == first))]
        others.append(gaps)
    waits = Gaps(at_start, np.concatenate(others))
    times = [*zip(CATEGORIES, totals, own - totals, strict=True), (IDLE, at_start + waits.others_us.sum(), 0)]
    span = sum(us for _, us, _ in times)
    rows = [
        CategoryRow(
            category=name,
            total_ns=round(1e3 * float(us), 1),
            share=float(us / span),
            hidden_ns=round(1e3 * float(hidden), 1) + 0.0,
        )
        for name, us, hidden in times
    ]
    rows = [row for row in rows if row["total_ns"] or row["hidden_ns"] or row["category"] == IDLE]
    return Split(sorted(rows, key=lambda row: -row["share"]), waits, len(by_device), found.trace.has_stacks)


def _busy(starts: Array, ends: Array, chosen: Array) -> float:
    """Time that overlaps counts once. The starts are in order."""
    reached = np.maximum.accumulate(ends[chosen])
    return float((reached - np.maximum(starts[chosen], np.r_[0, reached[:-1]]).clip(max=reached)).sum())


def in_words(split: Split) -> str:
    whose = "The GPU's span is" if split.devices == 1 else f"The spans of {split.devices} GPUs add up to"
    parts = [f"{readable_share(row['share'])} {name_of(row)}" for row in split.rows if row["share"] >= 0.0005]
    hidden = sum(row["hidden_ns"] for row in split.rows if row["category"] == COLLECTIVE)
    overlap = f"Another {readable_ns(hidden)} of collectives is hidden behind compute." if hidden else None
    return joined(f"{whose} {readable_ns(split.span_ns)}: {listed(parts)}.", overlap)


def name_of(row: CategoryRow) -> str:
    return NAMES.get(row["category"], row["category"])


def advice(split: Split) -> Iterator[str]:
    """Its shares are of the span without the gap at the start."""
    at_start, gaps = split.gaps
    span_us = split.span_ns / 1e3 - at_start
    if at_start > 0.02 * span_us:
        yield f"The gap of {readable_ns(1e3 * at_start)} at the start is no finding: a profiler takes time to start."
    short, long = gaps[gaps <= LONG_GAP_US], gaps[gaps > LONG_GAP_US]
    busy = {row["category"]: row["total_ns"] / 1e3 for row in split.rows if row["category"] != IDLE}
    costs = {
        "short": short.sum(),
        "long": long.sum(),
        **{name: busy.get(name, 0) for name in (COLLECTIVE, COPY, SMALL)},
    }
    worst = max(costs, key=costs.__getitem__)
    share = readable_share(costs[worst] / span_us)
    if costs[worst] < WORTH_MENDING * span_us:
        largest = next(row for row in split.rows if row["category"] != IDLE)
        yield f"The GPU is {'otherwise ' if at_start else ''}kept busy, so start with its {name_of(largest)}."
    elif worst == "short":
        stacks = ", or record without with_stack, which slows the host too" if split.has_stacks else ""
        yield (
            f"The host is too slow: the GPU waits for {share} of the time, in {counted(len(short), 'short gap')}. "
            f"Replay a CUDA graph or launch larger kernels{stacks}."
        )
    elif worst == "long":
        yield (
            f"The GPU waits for {share} of the time, in {counted(len(long), 'long gap')}. See what the host does then, "
            "such as loading data, compiling or waiting for a request."
        )
    else:
        yield {
            COLLECTIVE: f"Collectives that no compute hides take {share} of the time. That includes waiting for the "
            "other ranks, so look for a slow rank first, and then at the interconnect.",
            COPY: f"Copies take {share} of the time. Keep tensors on the GPU, and in one layout and dtype.",
            SMALL: f"Small kernels take {share} of the time. Fuse them, as torch.compile does.",
        }[worst]


def untimed_note(found: Sorted) -> Sequence[str]:
    count = int(((found.work.us == 0) & found.work.is_kernel).sum())
    return [f"The profiler did not time {counted(count, 'kernel')}, whose time looks idle."] if count else []
