"""Matching the kernels of a replayed graph to those of a model's decode step."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from warehouse.errors import UsageError, WarehouseError
from warehouse.kernels.families import Array
from warehouse.kernels.gpus import known_gpu
from warehouse.timings.estimates.estimator import Estimate
from warehouse.workloads.blocks.block import DECODE
from warehouse.workloads.costs import BETWEEN_GPUS, Costs, Gpu, Server
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.kernel_rows import ASSUMED, KernelRow, kernel_rows
from warehouse.workloads.kernels import Kernel
from warehouse.workloads.serving.constants import Constants
from warehouse.workloads.totals import totals
from warehouse.workloads.traces.categories import ATTENTION, CATEGORIES, COLLECTIVE, COPY, EXPERTS, GEMM, SMALL
from warehouse.workloads.traces.launches import IN_GRAPH
from warehouse.workloads.traces.operations import Sorted, Traced

BY_FAMILY: dict[str | None, str] = {
    "gemm": GEMM,
    "moe": EXPERTS,
    None: SMALL,
    "hyper_connection": SMALL,
    **dict.fromkeys(BETWEEN_GPUS, COLLECTIVE),
}
"""Any other is attention."""
DOUBTS = {
    EXPERTS: "How the tokens chose their experts is not recorded.",
    SMALL: "Servers fuse these in different ways, and the expected time is a fitted allowance.",
}
NO_CONTEXT = "The trace does not tell how long the requests were. Give --context."


class Replay(NamedTuple):
    """One step's kernels on one GPU, in order."""

    entries: Array
    gpu: str
    batch: int
    context: float | None


@dataclass(frozen=True)
class Served:
    deployment: Deployment
    batch: int | None = None
    """These two override the trace's annotations."""
    context: int | None = None


def match_graphs(found: Sorted, served: Served, costs: Costs, gpu: str | None) -> list[str]:
    """Moves the work of each decode step to operations that are named after the model's kernels. Returns notes."""
    if not (found.work.owner == IN_GRAPH).any():
        return ["The trace replays no graph, so --model changes nothing."]
    groups, layers = defaultdict(list), max(each.layers for each in served.deployment.model.blocks)
    for replay in _replays(found, served, gpu):
        if len(_of(found, replay, GEMM)) >= layers:
            groups[replay.gpu, replay.batch].append(replay)
    for (name, batch), replays in groups.items():
        contexts = [replay.context for replay in replays if replay.context]
        context = max(round(fmean(contexts)), 1) if contexts else None
        deployment = replace(served.deployment, batch=batch, input_tokens=context or 1024, output_tokens=1)
        server = Server(deployment, _gpu(costs, name), None)
        (own,), norm_ns = costs.of([server]), Constants().norm_ns(None)
        expected = [
            row for row in kernel_rows(server, own, norm_ns, totals(server, own, norm_ns)) if row["phase"] == DECODE
        ]
        _match(found, replays, expected, has_context=bool(context))
    if not groups:
        return [f"No replayed graph is a decode step with a GEMM for each of the model's {layers} layers."]
    batches = ", ".join(map(str, sorted({batch for _, batch in groups})))
    return [f"The graphs are matched to decode steps with a batch of {batches}, by their kernels' names and order."]


def _replays(found: Sorted, served: Served, gpu: str | None) -> Iterator[Replay]:
    """A server may replay several graphs in one annotated step."""
    work, trace, by_step = found.work, found.trace, defaultdict(list)
    ranks = [rank for rank, _ in trace.devices]
    steps = {rank: sorted(own, key=lambda step: step.start) for rank, own in trace.steps.items()}
    mine = np.flatnonzero((work.owner == IN_GRAPH) & work.is_kernel)
    mine = mine[np.lexsort((work.start[mine], work.launched_at[mine], work.device[mine]))]
    for entries in np.split(mine, np.flatnonzero(np.diff(work.instance[mine]) | np.diff(work.device[mine])) + 1):
        device, at = int(work.device[entries[0]]), work.launched_at[entries[0]]
        own = steps.get(ranks[device], [])
        begun = bisect_right(own, at, key=lambda step: step.start)
        around = tuple(step for step in own[max(begun - 2, 0) : begun] if step.end >= at)
        by_step[device, around, None if around else at].append(entries)
    if not (served.batch or any(around for _, around, _ in by_step)):
        raise UsageError("The trace's annotations do not tell the batch of its graphs. Give it, as in --batch 32.")
    for (device, around, _), parts in by_step.items():
        told = next((step.batch for step in around if step.batch), None)
        cached = next((step.cached_tokens for step in around if step.cached_tokens), None)
        if (told or not around) and (batch := served.batch or told):
            context = served.context or (cached / told if cached and told else None)
            yield Replay(np.concatenate(parts), gpu or str(trace.gpus[device]), batch, context)


def _gpu(costs: Costs, name: str) -> Gpu:
    """One without tables is priced by its peaks."""
    try:
        return costs.gpu(name)
    except WarehouseError:
        if not (figures := known_gpu(costs.estimator.connection, name)):
            raise
        return Gpu(name, (name,), figures, name)


def _of(found: Sorted, replay: Replay, *categories: str) -> Array:
    return np.asarray(
        replay.entries[np.isin(found.category_of[replay.entries], list(map(CATEGORIES.index, categories)))]
    )


def _match(found: Sorted, replays: Sequence[Replay], expected: Sequence[KernelRow], *, has_context: bool) -> None:
    kinds, numbers = defaultdict(list), dict[object, int]()
    for row in expected:
        kinds[BY_FAMILY.get(row["family"], ATTENTION)].append(row)

    def move(entries: Array, name: str, rows: Sequence[KernelRow], doubt: str | None = None) -> None:
        if len(entries):
            if (name, doubt) not in numbers:
                numbers[name, doubt] = len(found.operations)
                found.operations.append(_as_traced(name, rows, replays[0].gpu, doubt))
            found.operation_of[entries] = numbers[name, doubt]
            found.operations[numbers[name, doubt]].calls += sum(row["calls"] for row in rows)

    *in_layers, head = kinds.pop(GEMM)
    for replay in replays:
        gemms, count = _of(found, replay, GEMM), sum(row["calls"] for row in in_layers)
        doubt = None
        if len(gemms) not in (count, count + 1):
            doubt = (
                f"A step has {len(gemms):,} GEMM kernels, and the model has {count + 1:,} GEMMs. It may be another "
                "model, or the server may split or fuse them."
            )
            move(gemms, "gemms", [*in_layers, head], doubt)
        elif _is_in_order(found, replay, in_layers):
            for place, row in enumerate(in_layers):
                move(gemms[place : count : len(in_layers)], row["name"], [row])
            move(gemms[count:], head["name"], [head])
        else:
            move(gemms[:count], "gemms", in_layers, "The layers differ, so their GEMMs are not told apart.")
            move(gemms[count:], head["name"], [head])
        for category, rows in kinds.items():
            entries = _of(found, replay, SMALL, COPY) if category == SMALL else _of(found, replay, category)
            is_unknown = category == ATTENTION and not has_context
            name = rows[0]["name"] if len(rows) == 1 else category
            move(
                entries,
                name,
                [_without_time(row) for row in rows] if is_unknown else rows,
                NO_CONTEXT if is_unknown else doubt or DOUBTS.get(category),
            )


def _is_in_order(found: Sorted, replay: Replay, in_layers: Sequence[KernelRow]) -> bool:
    """Whether every layer has the same GEMMs, and its attention at the same place among them."""
    starts = found.work.start
    before = np.searchsorted(starts[_of(found, replay, GEMM)], starts[_of(found, replay, ATTENTION)])
    return len({row["calls"] for row in in_layers}) == 1 and len(set((before % len(in_layers)).tolist())) <= 1


def _without_time(row: KernelRow) -> KernelRow:
    return row | {"axes": {}, "latency_ns": None, "bound_ns": None}


def _as_traced(name: str, rows: Sequence[KernelRow], gpu: str, doubt: str | None) -> Traced:
    """Of several kernels, the mean call."""

    def mean(key: str) -> float | None:
        values = [row.get(key) for row in rows]
        return float(np.average(values, weights=[row["calls"] for row in rows])) if all(values) else None  # type: ignore[arg-type]

    first, ns = rows[0], mean("latency_ns")
    bases = {row["basis"] for row in rows}
    basis = ASSUMED if ASSUMED in bases else next(iter(bases)) if len(bases) == 1 else "interpolated"
    library = first["library"] if len({row["library"] for row in rows}) == 1 else None
    expected = Estimate(gpu, library, None, ns, mean("low_ns"), mean("high_ns"), basis) if ns else Estimate(gpu)
    axes = {**({"batch": 1} if first["family"] == "gemm" else {}), **first["axes"]}
    kernel = Kernel(name, None, {}, None) if rows[1:] else Kernel(name, first["family"], axes, first["dtype"])
    return Traced(kernel, gpu=gpu, expected=expected, bound_ns=mean("bound_ns"), doubt=doubt)
