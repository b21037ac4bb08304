"""The least arithmetic and memory traffic of the operations that no library's table has."""

import json
import re
from math import prod
from typing import NamedTuple

from warehouse.kernels.dtypes import dtype_bytes
from warehouse.workloads.traces.shapes import Inputs, dtype_of

ELEMENTWISE = re.compile(
    r"(add|r?sub|mul|div|neg|abs|pow|exp|log|r?sqrt|sin|cos|reciprocal|sigmoid|tanh|silu|gelu|(leaky_)?relu|hardtanh"
    r"|threshold|clamp(_min|_max)?|where|masked_fill|lerp|addcmul|addcdiv|native_dropout|[gl][te]|eq|ne|maximum|minimum"
    r"|bitwise_\w+|logical_\w+)(_backward)?_?"
)
# Each operation's pattern, with how many times its largest tensor must pass through the memory.
PASSES = {
    r"\w*(norm|softmax)_backward\w*": 3,
    r"\w*add_rms_?norm\w*": 4,
    r"\w*(layer|batch|group|rms)_?norm\w*|_(log_|safe_)?softmax|cumsum": 2,
    r"fill_|zero_|sum|mean|a?m(ax|in)|argm(ax|in)|var|std|all|any|topk|linalg_vector_norm|\w*pool\dd\w*": 1,
}
# Those whose other inputs are tables or caches, with the inputs that they read and write.
REWRITTEN = {
    "rotary_embedding": (1, 2),
    "reshape_and_cache": (0, 1),
    "reshape_and_cache_flash": (0, 1),
    "store_cache": (0, 1),
}
# Which inputs are the stride, the padding and the dilation.
CONVOLUTIONS = {
    "convolution": (3, 4, 5),
    "_convolution": (3, 4, 5),
    "cudnn_convolution": (3, 2, 4),
    "miopen_convolution": (4, 3, 5),
    "miopen_depthwise_convolution": (4, 3, 5),
    "_conv_depthwise2d": (4, 5, 6),
}


class Effort(NamedTuple):
    flops: float
    traffic: float
    """In bytes."""


def effort_of(name: str, inputs: Inputs) -> Effort | None:
    """Inputs of another form than is known raise whatever indexing them raises."""
    short = name.rpartition("::")[2]
    if short == "cat":  # A list's dtype is not recorded, so the narrowest counts.
        return _moving(2 * sum(map(prod, inputs.dims[0])))
    sizes = [
        prod(dims) * dtype_bytes(dtype) if dims and (dtype := dtype_of(kind)) else 0
        for dims, kind in zip(inputs.dims, inputs.types, strict=False)
    ]
    if short in CONVOLUTIONS or short == "convolution_backward":
        return _convolution(short, inputs, sizes)
    if short in REWRITTEN:
        return _moving(2 * sum(sizes[at] for at in REWRITTEN[short]))
    if short == "copy_" or short.endswith("_and_mul"):  # Their outputs are among their inputs.
        return _moving(sum(sizes))
    if name.startswith("aten::") and ELEMENTWISE.fullmatch(short):
        is_comparison = len(short.rstrip("_")) == 2
        return _moving(sum(sizes) + (0 if is_comparison else max(sizes)))
    passes = next((count for pattern, count in PASSES.items() if re.fullmatch(pattern, short[:200])), 0)
    return _moving(passes * max(sizes))


def _moving(traffic: float) -> Effort | None:
    """No value is wider than eight bytes, and each takes some arithmetic."""
    return Effort(traffic / 8, traffic) if traffic > 0 else None


def _convolution(short: str, inputs: Inputs, sizes: list[float]) -> Effort | None:
    scalars = inputs.scalars or []
    if short == "convolution_backward":
        output, _, weight = inputs.dims[:3]
        # One pass for the input's gradient, and one for the weights'. A transposed one sweeps its input.
        passes, swept = scalars[10].split(",")[:2], inputs.dims[1] if scalars[7] == "True" else output
        return Effort(2 * sum("True" in each for each in passes) * prod(swept) * prod(weight[1:]), sum(sizes[:3]))
    (batch, _, *extents), (channels, _, *window) = inputs.dims[:2]
    if short.lstrip("_") == "convolution" and scalars[6] == "True":
        return Effort(2 * prod(inputs.dims[0]) * prod(inputs.dims[1][1:]), sum(sizes[:2]))
    strides, paddings, dilations = (json.loads(scalars[at]) * len(window) for at in CONVOLUTIONS[short])
    sides = zip(extents, window, strides, paddings, dilations, strict=False)
    outputs = (
        batch * channels * prod((size + 2 * pad - gap * (k - 1) - 1) // step + 1 for size, k, step, pad, gap in sides)
    )
    # A stride may pass over much of the input.
    read = sizes[0] * min(prod(window) / prod(strides[: len(window)]), 1)
    return Effort(2 * outputs * prod(inputs.dims[1][1:]), read + sizes[1] + outputs * sizes[0] / prod(inputs.dims[0]))
