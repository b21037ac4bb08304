"""Made-up files of Liger and FlashInfer, in the proportions of the real ones."""

import csv
import json
import random
import sys
from datetime import datetime, timedelta
from itertools import count, islice, product
from pathlib import Path
from typing import Any

START = datetime(2026, 1, 1)
TRACES_A_FILE = 200
CASES_A_DEFINITION = 40
SOLUTIONS_A_DEFINITION = 30


def liger(folder: Path, rows: int) -> None:
    """Twelve rows a workload and two a cohort."""
    chance, measures = random.Random(0), (("speed", "ms"), ("memory", "MB"))
    sweep = (
        (case, *rest)
        for case in count()
        for rest in product(("liger", "torch"), ("forward", "backward", "full"), measures)
    )
    with (folder / "all_benchmark_data.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([
            "kernel_name", "kernel_provider", "kernel_operation_mode", "metric_name", "metric_unit", "x_name",
            "x_label", "x_value", "y_value_50", "y_value_20", "y_value_80", "extra_benchmark_config_str",
            "gpu_name", "timestamp", "liger_version",
        ])  # fmt: skip
        for number, (case, provider, mode, (metric, unit)) in enumerate(islice(sweep, rows)):
            value = chance.uniform(0.01, 900)
            config = {"M": 2048 + case // 150, "dtype": "torch.bfloat16", "eps": 1e-6, "bias": case % 2 == 0}
            writer.writerow([
                f"made_up_{case % 30}", provider, mode, metric, unit, "H", "hidden size", 1024 << case // 30 % 5,
                value, value * 0.99, value * 1.01, json.dumps(config), "NVIDIA A100-SXM4-80GB",
                START + timedelta(seconds=number // 5), f"0.{case % 7}.0",
            ])  # fmt: skip


def flashinfer(folder: Path, rows: int) -> None:
    """Traces of about a kilobyte, a fifth of which failed."""
    chance, a_definition = random.Random(0), CASES_A_DEFINITION * SOLUTIONS_A_DEFINITION
    for first in range(0, rows, a_definition):
        name, size = f"made_up_gemm_{first}", 128 + first
        tensors = {"A": ["M", "K"], "B": ["N", "K"], "scale": ["N"], "index": ["M"]}
        axes = {"M": {"type": "var"}, "N": {"type": "const", "value": size}, "K": {"type": "const", "value": 4096}}
        _write(folder / "definitions" / f"{name}.json", [{
            "name": name, "op_type": "gemm", "axes": axes, "outputs": {"C": {"shape": ["M", "N"], "dtype": "float16"}},
            "inputs": {key: {"shape": shape, "dtype": "float16"} for key, shape in tensors.items()},
        }])  # fmt: skip
        _write(folder / "solutions" / f"{name}.jsonl", [
            {"name": f"solution_{n}", "definition": name, "author": f"made-up {n % 6}", "spec": {"language": "triton"},
             "sources": [{"path": "main.py", "content": f"import triton  # {name} {n}\n" * 50}]}
            for n in range(SOLUTIONS_A_DEFINITION)
        ])  # fmt: skip
        traces = [_trace(name, number, chance) for number in range(first, min(first + a_definition, rows))]
        for start in range(0, len(traces), TRACES_A_FILE):
            _write(folder / "traces" / f"{name}_{start}.jsonl", traces[start : start + TRACES_A_FILE])


def _trace(definition: str, number: int, chance: random.Random) -> dict[str, Any]:
    case, latency = number % CASES_A_DEFINITION, chance.uniform(0.01, 5)
    stored = {"type": "safetensors", "path": f"./blob/workloads/{definition}/{case:064}.safetensors", "tensor_key": "x"}
    inputs = {"A": {"type": "random"}, "B": {"type": "random"}, "scale": stored, "index": stored}
    passed = {
        "status": "PASSED",
        "correctness": {"max_relative_error": chance.random(), "max_absolute_error": chance.random() / 100},
        "performance": {"latency_ms": latency, "reference_latency_ms": 9.5, "speedup_factor": 9.5 / latency},
    }
    return {
        "definition": definition,
        "solution": f"solution_{number // CASES_A_DEFINITION % SOLUTIONS_A_DEFINITION}",
        "workload": {"axes": {"M": 1 + case}, "inputs": inputs, "uuid": f"{case:036}"},
        "evaluation": {
            **(passed if number % 5 else {"status": "RUNTIME_ERROR"}),
            "environment": {"hardware": "NVIDIA B200", "libs": {"torch": "2.9.0", "triton": "3.5.0", "cuda": "12.8"}},
            "timestamp": (START + timedelta(seconds=number * 1.5)).isoformat(),
            "log": f"Made up for the benchmark: {number}",
        },
    }


def _write(path: Path, rows: list[dict[str, Any]]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir(parents=True)
    {"liger": liger, "flashinfer": flashinfer}[sys.argv[1]](Path(sys.argv[2]), int(sys.argv[3]))
