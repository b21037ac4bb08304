"""From a trace's GPU work to the operations that launched it, and their shapes."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from warehouse.kernels.dtypes import dtype_bytes
from warehouse.workloads.kernels import Kernel
from warehouse.workloads.trace_events import Call, Trace

NO_LAUNCH, IN_GRAPH, NO_OPERATION = -1, -2, -3
WHY_NO_SHAPE = {
    "graph": "It ran in a replayed graph, which hides its operations. Record without graphs (vLLM: --enforce-eager).",
    "no_launch": "It was launched before the recording began. Call torch.cuda.synchronize() before starting it.",
    "no_operation": "No PyTorch operation launched it. Record ProfilerActivity.CPU too, and register custom kernels.",
    "no_record_shapes": "Its inputs were not recorded. Pass record_shapes=True to the profiler.",
    "compiled": "torch.compile fused it. Record an eager run to see its operations.",
    "other_operation": "No library table has this operation, or its inputs do not tell its sizes.",
}
DTYPES = {
    "bfloat16": "bf16", "half": "fp16", "float": "fp32", "double": "fp64", "signed char": "int8", "char": "int8",
    "float8_e4m3fn": "fp8_e4m3", "float8_e4m3fnuz": "fp8_e4m3fnuz", "float8_e5m2": "fp8_e5m2",
}  # fmt: skip
FIRST_MATRIX = {"mm": 0, "bmm": 0, "_scaled_mm": 0, "_int_mm": 0, "addmm": 1, "baddbmm": 1, "_addmm_activation": 1}
ATTENTIONS = {
    "_flash_attention_forward": (1, 8),
    "_efficient_attention_forward": (1, 9),
    "_scaled_dot_product_flash_attention": (2, 4),
    "_scaled_dot_product_efficient_attention": (2, 6),
    "_scaled_dot_product_cudnn_attention": (2, 6),
}
"""Which dimension is the length, and which input says whether it is causal."""
COLLECTIVES = {
    "allreduce": "all_reduce",
    "allgather": "all_gather",
    "reducescatter": "reduce_scatter",
    "alltoall": "all_to_all",
}


@dataclass
class Traced:
    """All the GPU work of one operation and shape."""

    kernel: Kernel
    dims: str | None
    no_shape: str | None
    """A key of WHY_NO_SHAPE."""
    kernel_us: float = 0
    copy_us: float = 0
    callers: set[int] = field(default_factory=set)


def traced_kernels(trace: Trace) -> list[Traced]:
    calls, owners = [Call(*call) for call in trace.calls], _owners(trace)
    by_call: dict[tuple[int, int], Traced] = {}
    by_shape: dict[str, Traced] = {}
    for number, (correlation, us, own, is_kernel) in enumerate(trace.work):
        call, instance = owners.get(correlation, (NO_LAUNCH, 0))
        key = call, int(own)
        if key not in by_call:
            found = _traced(calls[call] if call >= 0 else None, call, calls[int(own)])
            by_call[key] = by_shape.setdefault(repr((found.kernel, found.dims, found.no_shape)), found)
        found = by_call[key]
        if is_kernel:
            found.kernel_us += us
        else:
            found.copy_us += us
        found.callers.add(instance if call >= 0 else -number)
    return list(by_shape.values())


def _owners(trace: Trace) -> dict[float, tuple[int, int]]:
    """For each launch's correlation: the innermost operation around it on its thread, as its call and its instance."""
    owners, counted = dict[float, tuple[int, int]](), 0
    for thread, launches in trace.launches.items():
        spans = np.reshape(trace.operations[thread].values, (-1, 3))
        spans = spans[np.lexsort((-spans[:, 1], spans[:, 0]))]
        starts = np.reshape(launches.values, (-1, 3))
        starts = starts[starts[:, 0].argsort()]
        ends, calls, around, begun = spans[:, 1].data, spans[:, 2].data, list[int](), 0
        started = np.searchsorted(spans[:, 0], starts[:, 0], "right")
        for start, correlation, is_graph, until in zip(*(each.data for each in (*starts.T, started)), strict=True):
            around += range(begun, until)
            begun = until
            while around and ends[around[-1]] < start:
                around.pop()
            call = IN_GRAPH if is_graph else int(calls[around[-1]]) if around else NO_OPERATION
            owners[correlation] = call, counted + (around[-1] if around else 0)
        counted += len(spans)
    return owners


def _traced(operation: Call | None, owner: int, own: Call) -> Traced:
    name = operation.name if operation else own.name
    try:
        if own.inputs and (collective := _collective(name, *json.loads(own.inputs))):
            return Traced(collective, None, None)
        if operation and operation.inputs and (kernel := _shaped(name, *json.loads(operation.inputs))):
            return Traced(kernel, None, None)
    except (ValueError, TypeError, IndexError, AttributeError):  # Such as attention over packed sequences.
        pass
    why = {NO_LAUNCH: "no_launch", IN_GRAPH: "graph", NO_OPERATION: "no_operation"}.get(owner)
    why = why or ("compiled" if own.name.startswith("triton_") else None)
    dims, types, _ = json.loads(operation.inputs) if operation and operation.inputs else (None, None, None)
    why = why or ("no_record_shapes" if dims is None else "other_operation")
    shown = json.dumps([each for each in dims if each], separators=(",", ":")) if isinstance(dims, list) else None
    dtype = _dtype(types[0]) if isinstance(types, list) and types else None
    return Traced(Kernel(name, None, {}, dtype), shown, why)


def _dtype(name: Any) -> str | None:
    return DTYPES.get(str(name).lower().removeprefix("c10::"))


def _shaped(name: str, dims: list[Any], types: list[str], scalars: list[str] | None) -> Kernel | None:
    short = name.removeprefix("aten::")
    if (first := FIRST_MATRIX.get(short)) is not None:
        batch, m, k = map(int, [1, *dims[first]][-3:])
        return Kernel(
            name, "gemm", {"batch": batch, "m": m, "n": int(dims[first + 1][-1]), "k": k}, _dtype(types[first])
        )
    if short in ATTENTIONS and scalars:
        length, causal = ATTENTIONS[short]
        query, key, value = ([int(size) for size in each] for each in dims[:3])
        axes: dict[str, Any] = {
            "batch": query[0],
            "q_len": query[length],
            "kv_len": key[length],
            "heads": query[3 - length],
            "kv_heads": key[3 - length],
            "qk_dim": query[3],
            "v_dim": value[3],
        }
        is_decode = axes["q_len"] == 1
        axes["mask"] = "causal" if is_decode or scalars[causal] in ("True", "1", "2") else "none"
        if short == "_flash_attention_forward" and "".join(scalars[11:12]).isdecimal():
            axes["window"] = int(scalars[11]) + 1
        return Kernel(name, "attention_decode" if is_decode else "attention_prefill", axes, _dtype(types[0]))
    return None


def _collective(name: str, said: str, inputs: int, outputs: int | None, element: str, gpus: int) -> Kernel | None:
    kind = next((kind for key, kind in COLLECTIVES.items() if key in said.replace("_", "")), None)
    if not (kind and (dtype := _dtype(element))):
        return None
    size = int(max(inputs, outputs or 0) * dtype_bytes(dtype))
    return Kernel(name, "collective", {"kind": kind, "gpus": int(gpus), "bytes": size}, dtype)
