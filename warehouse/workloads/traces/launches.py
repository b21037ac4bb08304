"""From each piece of GPU work to the operation that launched it."""

from typing import NamedTuple

import numpy as np

from warehouse.kernels.families import Array
from warehouse.workloads.traces.events import Thread, Trace

NO_LAUNCH, IN_GRAPH, NO_OPERATION, AMBIGUOUS = -1, -2, -3, -4


class Work(NamedTuple):
    """An entry for each kernel, copy and memset."""

    start: Array
    us: Array
    own: Array
    """Its call."""
    device: Array
    is_kernel: Array
    owner: Array
    """The call of the innermost operation around its launch, or why there is none."""
    instance: Array
    """Which time that operation ran, or which replay of a graph it was."""
    launched_at: Array


def attributed(trace: Trace) -> Work:
    correlation, start, us, own, device, is_kernel = trace.work.table().T
    device, owner = device.astype(np.int32), np.full(len(us), NO_LAUNCH, np.int32)
    instance, launched_at = np.zeros(len(us), np.int64), np.zeros(len(us))
    ranks = np.array([rank for rank, _ in trace.devices])[device]
    for rank in {thread.rank for thread in trace.launches}:
        ids, calls, instances, times = _launches_of(trace, rank)
        mine = np.flatnonzero(ranks == rank)
        places = np.searchsorted(ids, correlation[mine]).clip(max=len(ids) - 1)
        is_found = ids[places] == correlation[mine]
        mine, places = mine[is_found], places[is_found]
        owner[mine], instance[mine], launched_at[mine] = calls[places], instances[places], times[places]
    return Work(start, us, own.astype(np.int32), device, is_kernel > 0, owner, instance, launched_at)


def _launches_of(trace: Trace, rank: int) -> tuple[Array, Array, Array, Array]:
    """In the order of their correlation ids."""
    parts, counted = [], 0
    for thread in (thread for thread in trace.launches if thread.rank == rank):
        ids, calls, instances, times = _on_thread(trace, thread)
        parts.append((ids, calls, counted + instances, times))
        counted += int(instances.max()) + 1
    ids, calls, instances, times = map(np.concatenate, zip(*parts, strict=True))
    order = ids.argsort(kind="stable")
    ids, calls = ids[order], calls[order]
    # Processes that were merged without a prefix repeat their ids, and nothing tells whose a kernel is.
    calls[np.isin(ids, ids[1:][(ids[1:] == ids[:-1]) & (calls[1:] != calls[:-1])])] = AMBIGUOUS
    return ids, calls, instances[order], times[order]


def _on_thread(trace: Trace, thread: Thread) -> tuple[Array, Array, Array, Array]:
    spans, launches = trace.operations[thread].table(), trace.launches[thread].table()
    spans = spans[np.lexsort((-spans[:, 1], spans[:, 0]))]
    times, ids, is_graph = launches[launches[:, 0].argsort()].T
    innermost, ends, around, begun = np.full(len(times), -1), spans[:, 1].data, list[int](), 0
    started = np.searchsorted(spans[:, 0], times, "right")
    for number, (time, until) in enumerate(zip(times.data, started.data, strict=True)):
        around += range(begun, until)
        begun = until
        while around and ends[around[-1]] < time:
            around.pop()
        if around:
            innermost[number] = around[-1]
    calls = np.where(is_graph, IN_GRAPH, np.append(spans[:, 2], NO_OPERATION)[innermost]).astype(np.int32)
    return ids, calls, np.where(calls < 0, len(spans) + np.arange(len(times)), innermost), times
