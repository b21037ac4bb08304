"""A trace's GPU work, added up by operation and shape."""

import json
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from warehouse.kernels.families import Array
from warehouse.timings.estimates.estimator import Estimate
from warehouse.workloads.kernels import Kernel
from warehouse.workloads.traces.categories import CATEGORIES, COPY, category_of
from warehouse.workloads.traces.effort import Effort, effort_of
from warehouse.workloads.traces.events import Call, Trace
from warehouse.workloads.traces.launches import AMBIGUOUS, IN_GRAPH, NO_LAUNCH, NO_OPERATION, Work, attributed
from warehouse.workloads.traces.shapes import Inputs, UnevenPackingError, collective, dtype_of, tabled_kernel

WHY_NO_SHAPE = {
    "graph": "It ran in a replayed graph, which hides its operations. Give --model and --tp, or record without graphs.",
    "no_launch": "It was launched before the recording began. Call torch.cuda.synchronize() before starting it.",
    "no_operation": "No PyTorch operation launched it. Record ProfilerActivity.CPU too, and register custom kernels.",
    "merged": "Several processes share its launch's id. Give the folder of the ranks' own traces.",
    "no_record_shapes": "Its inputs were not recorded. Pass record_shapes=True to the profiler.",
    "compiled": "torch.compile fused it. Record an eager run to see its operations.",
    "packed": "It is attention over packed sequences, whose lengths are not recorded.",
    "other_operation": "Its inputs do not tell its work.",
}
WITHOUT_OWNER = {NO_LAUNCH: "no_launch", IN_GRAPH: "graph", NO_OPERATION: "no_operation", AMBIGUOUS: "merged"}
UNKNOWN_FORM = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError)


@dataclass
class Traced:
    """All the work of one operation and shape on one kind of GPU."""

    kernel: Kernel
    dims: str | None = None
    no_shape: str | None = None
    """A key of WHY_NO_SHAPE."""
    effort: Effort | None = None
    gpu: str | None = None
    category: str = ""
    expected: Estimate | None = None
    """From a model that it was matched to."""
    bound_ns: float | None = None
    doubt: str | None = None
    """Why that match is uncertain."""
    kernel_us: float = 0
    copy_us: float = 0
    calls: int = 0
    """Those whose every kernel was timed."""
    timed_us: float = 0
    """Their kernels' time or, if it has only copies, those."""
    untimed_calls: int = 0


@dataclass
class Sorted:
    """A trace's work, with each entry's operation and category."""

    trace: Trace
    work: Work
    operations: list[Traced] = field(default_factory=list)
    operation_of: Array = field(init=False)
    category_of: Array = field(init=False)
    """As a place in CATEGORIES."""


def sort_work(trace: Trace) -> Sorted:
    found = Sorted(trace, work := attributed(trace))
    calls, gpus = [Call(*call) for call in trace.calls], list(dict.fromkeys(trace.gpus))
    gpu_of = np.array(list(map(gpus.index, trace.gpus)))[work.device]
    keys = (
        ((work.owner - AMBIGUOUS).astype(np.int64) * len(calls) + work.own) * len(gpus) + gpu_of
    ) * 2 + work.is_kernel
    _, firsts, kind_of, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    numbers, operations, categories = dict[str, int](), [], []
    for first, mean_us in zip(firsts.tolist(), np.bincount(kind_of, work.us) / counts, strict=True):
        owner, own = int(work.owner[first]), calls[work.own[first]]
        traced = _traced(calls[owner] if owner >= 0 else None, owner, own)
        traced.gpu = gpus[gpu_of[first]]
        operations.append(numbers.setdefault(repr(traced), len(numbers)))
        if len(numbers) > len(found.operations):
            found.operations.append(traced)
        category = category_of(calls[owner].name if owner >= 0 else None, own.name, mean_us)
        categories.append(CATEGORIES.index(category if work.is_kernel[first] else COPY))
    found.operation_of, found.category_of = np.array(operations)[kind_of], np.array(categories, np.int8)[kind_of]
    return found


def added_up(found: Sorted) -> list[Traced]:
    """An operation that a model has already given its calls keeps them."""
    work, count, of = found.work, len(found.operations), found.operation_of
    kernel_us, copy_us = (np.bincount(of, work.us * mask, count) for mask in (work.is_kernel, ~work.is_kernel))
    by_category = np.bincount(of * len(CATEGORIES) + found.category_of, work.us + 1e-9, count * len(CATEGORIES))

    # Without an operation, each kernel is a call.
    instances = np.where(work.owner >= 0, work.instance, -1 - np.arange(len(of)))
    order = np.lexsort((instances, work.device, of))
    is_first = np.r_[True, (np.diff(of[order]) | np.diff(work.device[order]) | np.diff(instances[order])) != 0]
    firsts, counted = np.flatnonzero(is_first), (work.is_kernel | (kernel_us == 0)[of])[order]
    of_call, call_us = of[order][firsts], np.add.reduceat(work.us[order] * counted, firsts)
    is_untimed = np.logical_or.reduceat((work.us[order] == 0) & work.is_kernel[order], firsts)
    is_timed = ~is_untimed & (call_us > 0)
    calls, timed_us, untimed = (
        np.bincount(of_call, each, count) for each in (is_timed, call_us * is_timed, is_untimed)
    )

    for at, (traced, times) in enumerate(zip(found.operations, by_category.reshape(count, -1), strict=True)):
        traced.kernel_us, traced.copy_us, traced.timed_us = (
            float(kernel_us[at]),
            float(copy_us[at]),
            float(timed_us[at]),
        )
        traced.calls, traced.untimed_calls = traced.calls or int(calls[at]), int(untimed[at])
        traced.category = CATEGORIES[times.argmax()] if times.any() else ""
    return [traced for traced in found.operations if traced.category]


def _traced(operation: Call | None, owner: int, own: Call) -> Traced:
    name, why, effort = operation.name if operation else own.name, WITHOUT_OWNER.get(owner), None
    with suppress(*UNKNOWN_FORM):
        if own.inputs and (kernel := collective(name, *json.loads(own.inputs))):
            return Traced(kernel)
    if not (operation and operation.inputs):
        return Traced(Kernel(name, None, {}, None), None, why or _if_compiled(own) or "no_record_shapes")
    inputs = Inputs(*json.loads(operation.inputs))
    try:
        if kernel := tabled_kernel(name, inputs):
            return Traced(kernel)
        effort = effort_of(name, inputs)
    except UnevenPackingError:
        why = "packed"
    except UNKNOWN_FORM:
        pass
    dims, types, _ = inputs
    shown = json.dumps([each for each in dims if each], separators=(",", ":")) if isinstance(dims, list) else None
    dtype = dtype_of(types[0]) if isinstance(types, list) and types else None
    why = None if effort else why or _if_compiled(own) or "other_operation"
    return Traced(Kernel(name, None, {}, dtype), shown, why, effort)


def _if_compiled(kernel: Call) -> str | None:
    return "compiled" if kernel.name.startswith("triton_") else None
