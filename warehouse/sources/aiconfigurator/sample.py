"""Made-up tables in the real layout: what a dense model needs, from two libraries on two GPUs."""

import random
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from warehouse.sources import made_up

PACKAGE = "aic-core/src/aiconfigurator_core"
ROOT = f"{PACKAGE}/systems/data"
GPUS = {"h100_sxm": ("NVIDIA H100 80GB HBM3", 600, 2500), "b200_sxm": ("NVIDIA B200", 1400, 5500)}
"""The TFLOP/s and GB/s that its made-up kernels reach."""
LIBRARIES = (("trtllm", "1.0.0", 1.0), ("vllm", "0.24.0", 1.1), ("vllm", "0.25.0", 1.1))
ONLY_GEMMS = "0.24.0"
Cases = Iterator[tuple[dict[str, Any], float, float]]
"""Each with its FLOPs and bytes."""


def sample() -> Mapping[str, bytes]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    files = {f"{PACKAGE}/model_configs/{made_up.MODEL.replace('/', '--')}_config.json": made_up.encoded(made_up.CONFIG)}
    for (system, (device, tflops, gb_per_s)), (library, version, slowness) in product(GPUS.items(), LIBRARIES):
        chance, tables = random.Random(f"{system} {version}"), {"gemm": _gemms()}
        if version != ONLY_GEMMS:
            tables |= {"context_attention": _attention(True), "generation_attention": _attention(False)}
            tables["custom_allreduce"] = _all_reduces()
        common = {"framework": library, "version": version, "device": device, "kernel_source": "made_up_kernel"}
        for kind, cases in tables.items():
            rows = []
            for case, flops, size in cases:
                ms = 0.004 + max(flops / tflops / 1e9, size / gb_per_s / 1e6)
                rows.append({**common, **case, "latency": round(ms * slowness * chance.uniform(0.93, 1.07), 6)})
            pq.write_table(pa.Table.from_pylist(rows), sink := pa.BufferOutputStream(), store_schema=False)
            files[f"{ROOT}/{system}/{kind}/{library}/{version}/{kind}_perf.parquet"] = sink.getvalue().to_pybytes()
    return files


def _gemms() -> Cases:
    for m, n, k in product((1, 64, 256, 1024, 4096, 8192), (2048, 4096, 16384, 65536), (2048, 4096, 16384)):
        yield {"gemm_dtype": "bfloat16", "m": m, "n": n, "k": k}, 2 * m * n * k, 2 * (m * k + n * k + m * n)


def _attention(is_prefill: bool) -> Cases:
    for batch, length, heads in product((1, 4) if is_prefill else (1, 16, 256), (256, 2048, 16384), (8, 32)):
        case = {
            "attn_dtype": "bfloat16", "kv_cache_dtype": "bfloat16", "batch_size": batch, "num_heads": heads,
            "num_key_value_heads": heads // 4, "head_dim": 128, "isl": length if is_prefill else 1,
            "step": 0 if is_prefill else length - 1,
        }  # fmt: skip
        yield case, 256 * batch * heads * length**2 * is_prefill, 128 * batch * heads * length


def _all_reduces() -> Cases:
    for gpus, power in product((2, 4, 8), range(12, 28, 3)):
        case = {"op_name": "all_reduce", "allreduce_dtype": "bfloat16", "num_gpus": gpus, "message_size": 2**power}
        yield case, 0, 32 * 2**power * (gpus - 1) / gpus
