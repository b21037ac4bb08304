"""Made-up tables in the real layout: GEMMs of two libraries, one of them in two versions, on two GPUs."""

import random
from collections.abc import Iterator, Mapping
from typing import Any

ROOT = "aic-core/src/aiconfigurator_core/systems/data"
GPUS = {"h100_sxm": ("NVIDIA H100 80GB HBM3", 600), "b200_sxm": ("NVIDIA B200", 1400)}
LIBRARIES = (("trtllm", "1.0.0", 1.0), ("vllm", "0.19.0", 1.1), ("vllm", "0.22.0", 1.1))


def sample() -> Mapping[str, bytes]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    files = {}
    for system, (device, tflops) in GPUS.items():
        for library, version, slowness in LIBRARIES:
            chance = random.Random(f"{system} {version}")
            common = {"framework": library, "version": version, "device": device, "kernel_source": "made_up_kernel"}
            rows = [
                {**common, **case, "latency": (0.004 + flops / tflops / 1e9) * slowness * chance.uniform(0.85, 1.15)}
                for case, flops in _gemms()
            ]
            sink = pa.BufferOutputStream()
            pq.write_table(pa.Table.from_pylist(rows), sink)
            files[f"{ROOT}/{system}/gemm/{library}/{version}/gemm_perf.parquet"] = sink.getvalue().to_pybytes()
    return files


def _gemms() -> Iterator[tuple[dict[str, Any], int]]:
    for m in (256, 512, 1024, 2048, 4096, 8192):
        for size in (2048, 4096):
            yield {"gemm_dtype": "bfloat16", "m": m, "n": size, "k": size}, 2 * m * size * size
