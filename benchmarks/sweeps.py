"""Made-up tables in AIConfigurator's layout and proportions."""

import math
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ROOT = "aic-core/src/aiconfigurator_core/systems/data"
DEVICES = {
    "a100_sxm": "NVIDIA A100-SXM4-80GB", "b200_sxm": "NVIDIA B200", "b300_sxm": "NVIDIA B300 SXM6 AC",
    "b60": "Intel(R) Arc(TM) Pro B60 Graphics", "gb200": "NVIDIA GB200", "gb300": "NVIDIA GB300",
    "h100_sxm": "NVIDIA H100 80GB HBM3", "h200_sxm": "NVIDIA H200", "l40s": "NVIDIA L40S",
    "rtx_pro_6000_server": "NVIDIA RTX PRO 6000 Blackwell Server Edition",
}  # fmt: skip
LIBRARIES = ("TRTLLM", "VLLM", "SGLang")
REAL_ROWS = 25_000_000


class Kind(NamedTuple):
    """The shares of rows are those of NVIDIA's wheel. Tables and workloads add up to about the whole upstream's."""

    share: float
    tables: int
    workloads: int
    axes: dict[str, list[Any]]
    """Each case takes the next combination. The last axis grows as far as it must."""


HEADS: dict[str, list[Any]] = {"batch_size": [1, 2, 4, 8, 16, 32, 64, 128], "num_heads": [8, 16, 32, 64, 128]}
ATTENTION: dict[str, list[Any]] = HEADS | {
    "num_key_value_heads": [1, 2, 4, 8], "head_dim": [64, 128], "beam_width": [1], "window_size": [0, 128],
    "attn_dtype": ["bfloat16"], "kv_cache_dtype": ["bfloat16", "fp8"],
}  # fmt: skip
MODULE: dict[str, list[Any]] = HEADS | {
    "model": ["made-up/Model-A", "made-up/Model-B"], "architecture": ["MadeUpForCausalLM"], "mla_dtype": ["bfloat16"],
    "kv_cache_dtype": ["bfloat16", "fp8"], "gemm_type": ["bfloat16", "fp8_block", "nvfp4"], "tp_size": [1, 2, 4, 8],
    "step": [0, 512], "isl": [],
}  # fmt: skip
SIZES = [512 * n for n in range(1, 21)]
KINDS = {
    "gemm": Kind(0.34, 90, 240_000, {
        "gemm_dtype": ["bfloat16", "fp8", "fp8_block", "nvfp4"], "n": SIZES, "k": SIZES, "m": [],
    }),
    "moe": Kind(0.235, 120, 400_000, {
        "moe_dtype": ["bfloat16", "fp8_block", "nvfp4"], "hidden_size": [2048, 4096, 7168], "inter_size": [1024, 2048],
        "topk": [4, 8], "num_experts": [128, 256], "moe_tp_size": [1, 2, 4, 8], "moe_ep_size": [1, 2, 4, 8],
        "distribution": ["balanced", "power_law_1.2"], "num_tokens": [],
    }),
    "context_attention": Kind(0.115, 90, 140_000, ATTENTION | {"step": [0], "isl": []}),
    "generation_attention": Kind(0.105, 90, 120_000, ATTENTION | {"isl": [1], "step": []}),
    "mla_context_module": Kind(0.105, 400, 380_000, MODULE),
    "mla_generation_module": Kind(0.1, 400, 380_000, MODULE),
}  # fmt: skip


def write_sweeps(folder: Path, rows: int) -> None:
    chance = np.random.default_rng(0)
    for name, kind in KINDS.items():
        tables = max(round(kind.tables * math.sqrt(rows / REAL_ROWS)), 1)
        size = max(round(rows * kind.share / tables), 1)
        workloads = max(round(kind.workloads * rows / REAL_ROWS), size)
        for number in range(tables):
            (system, device), turn = list(DEVICES.items())[number % len(DEVICES)], number // len(DEVICES)
            library, version = LIBRARIES[turn % len(LIBRARIES)], f"1.{turn // len(LIBRARIES)}.0"
            # Tables overlap in part, as those of different libraries and GPUs do.
            cases = (np.arange(size) + (number % len(DEVICES) + turn // 3 * 7) * (size // 2)) % workloads
            said = {"framework": library, "version": version, "device": device, "op_name": name}
            columns = {key: pa.repeat(text, size) for key, text in said.items()}
            columns["kernel_source"] = pa.array(["made_up_a", "made_up_b"]).take(cases % 2)
            swept = cases // math.prod(len(values) or 1 for values in kind.axes.values()) + 1
            for axis, values in kind.axes.items():
                columns[axis] = pa.array(values).take(cases % len(values)) if values else pa.array(cases + 1)
                cases //= len(values) or 1
            # Slow and smooth enough to be trusted, as nearly all real rows are.
            latency = (1 + swept / 4) * chance.lognormal(0, 0.1, size)
            columns["latency"] = pa.array(latency.astype("float32").astype("float64"))
            if number % 5 == 0:
                columns |= {"power": pa.array(chance.uniform(200, 900, size)), "power_limit": pa.repeat(1000.0, size)}
            path = folder / ROOT / system / name / library.lower() / version / f"{name}_perf.parquet"
            path.parent.mkdir(parents=True, exist_ok=True)
            pq.write_table(pa.table(columns), path, compression="zstd")


def change_one(folder: Path) -> None:
    """Measure the largest GEMM table again."""
    path = max(folder.rglob("gemm_perf.parquet"), key=lambda path: path.stat().st_size)
    table = pq.read_table(path)
    slower = pa.array(table["latency"].to_numpy() * 1.01)
    pq.write_table(table.set_column(table.column_names.index("latency"), "latency", slower), path, compression="zstd")


if __name__ == "__main__":
    if "--change-one" in sys.argv:
        change_one(Path(sys.argv[1]))
    elif "--from" in sys.argv:
        shutil.copytree(sys.argv[-1], sys.argv[1])
    else:
        write_sweeps(Path(sys.argv[1]), int(sys.argv[2]))
