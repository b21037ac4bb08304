"""The least time that a GPU's peaks allow."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from warehouse.core.database import Row
from warehouse.core.limits import MIB
from warehouse.timings.estimates.families import ESTIMATED, Array, used_experts


def dtype_bytes(dtype: str) -> float:
    bits = re.search(r"(?:fp|bf|float|int)(\d+)", dtype)
    return int(bits[1]) / 8 if bits else 2


def _highest_tflops(gpu: Row, input_dtype: str, dtype: str) -> float:
    """The higher of the two dtypes' peaks, as the macro highest_peak has it. Infinite if the input's is unknown."""
    of_input, of_weights = (
        gpu.get(f"{'int' if 'int' in each else 'fp'}{round(8 * dtype_bytes(each))}_tflops")
        for each in (input_dtype, dtype)
    )
    return max(of_input or np.inf, of_weights or 0)


def least_ns(family: str, sizes: Array, gpu: Row, input_dtype: str, dtype: str) -> Array:
    """As docs/trust.md judges a timing: by the higher of its dtypes' peaks, and by the bytes that no cache holds."""
    spec = ESTIMATED[family]
    flops, traffic = spec.work(spec.named(sizes), dtype_bytes(input_dtype), dtype_bytes(dtype))
    tflops = _highest_tflops(gpu, input_dtype, dtype)
    uncached = traffic - (gpu["cache_mib"] or np.inf) * MIB
    return np.asarray(np.maximum(flops / tflops / 1e3, np.maximum(uncached, 0) / (gpu["memory_gb_per_s"] or np.inf)))


def bound_ns(family: str, axes: Mapping[str, Any], gpu: Row, input_dtype: str, dtype: str) -> float | None:
    """The roofline inside a model, where weights and cache come from memory and experts are gated and evenly used."""
    spec = ESTIMATED[family]
    known = {"v_dim": axes.get("qk_dim"), **spec.usual, **axes}
    sizes = spec.named(np.array([[known[name] for name in spec.sizes]]))
    flops, traffic = spec.work(sizes, dtype_bytes(input_dtype), dtype_bytes(dtype))
    if family == "moe":
        flops, traffic = 1.5 * flops, 3 * sizes.hidden * sizes.intermediate * dtype_bytes(dtype) * used_experts(sizes)
    tflops = _highest_tflops(gpu, input_dtype, dtype)
    return float(max(flops[0] / tflops / 1e3, traffic[0] / (gpu["memory_gb_per_s"] or np.inf))) or None
