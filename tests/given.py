"""Rows in each upstream's format. A test sets only what matters to it; every value here is made up."""

import csv
import io
import json
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq

START = datetime(2026, 5, 1)


def moment(number):
    return START + timedelta(hours=number)


def kernel(kernel_id, **changes):
    tensor = {"shape": ["rows", "width"], "dtype": "bfloat16"}
    return {
        "id": kernel_id,
        "name": f"kernel_{kernel_id}",
        "gpu_types": ["B200"],
        "tags": ["L1", "normalization"],
        "axes": {"rows": {"type": "var"}, "width": {"type": "const", "value": 64}},
        "inputs": {"x": tensor},
        "outputs": {"y": tensor},
        "baseline": "SECRET_REFERENCE_CODE = 1",
        "baseline_latency_ms": 0.2,
        "workloads": [
            {"axes": {"rows": 8}, "baseline_latency_ms": 2.0, "sol_ms": 0.1},
            {"axes": {"rows": 32}, "baseline_latency_ms": 8.0, "sol_ms": 0.4},
        ],
    } | changes


def submission(number, latency_ms=1.0, user=None, **changes):
    """A listed SOL submission, by a user of its own unless one is given."""
    user = number if user is None else user
    return {
        "id": number,
        "kernel_id": 1,
        "user_id": user,
        "username": f"user {user}",
        "status": "COMPLETED",
        "is_correct": True,
        "is_disqualified": False,
        "latency_ms": latency_ms,
        "sol_score": round(1 / (1 + latency_ms), 6) if isinstance(latency_ms, float) else None,
        "gpu_type": "B200",
        "evaluation_stack_version": "v1.1",
        "submitted_at": moment(number).isoformat(),
        "finished_at": (moment(number) + timedelta(seconds=30)).isoformat(),
    } | changes


def sol_entry(number, latency_ms=1.0, user=None, rank=1, **changes):
    row = submission(number, latency_ms, user)
    shown = {name: row[name] for name in ("user_id", "username", "latency_ms", "sol_score", "submitted_at")}
    return {"rank": rank, "submission_id": number, **shown} | changes


def flat(number, score=1e-3, user=None, **changes):
    """A row of KernelBot's flat layout."""
    user = number if user is None else user
    return {
        "submission_id": number,
        "leaderboard_id": 540,
        "problem_name": "matmul_v2",
        "user_id": str(user),
        "user_name": f"user {user}",
        "code_id": number,
        "file_name": "submission.py",
        "submission_time": moment(number).replace(tzinfo=UTC),
        "status": "succeeded",
        "score": score,
        "passed": True,
        "mode": "leaderboard",
        "runner": "H100",
        "code": f"import torch  # {number}\n",
    } | changes


UNSCORED = {"score": None, "passed": None, "mode": None, "runner": None}


def case(mean=50_000.5, m=1024, **changes):
    spec = f"m: {m}; n: 512; k: 256; seed: 1"
    return {"spec": spec, "mean": mean, "std": 400.25, "best": 49_000.0, "worst": 52_000.0, "runs": 100} | changes


def per_shape(number, cases=None, user=None, **changes):
    """A row of KernelBot's per-shape layout."""
    cases = [case()] if cases is None else cases
    result = {
        f"benchmark.{index}.{name}": str(value)
        for index, fields in enumerate(cases)
        for name, value in fields.items()
        if value is not None
    }
    return {
        "submission_id": number,
        "leaderboard_id": 399,
        "user_id": number if user is None else user,
        "submission_time": moment(number),
        "file_name": "submission.py",
        "code": f"import triton  # {number}\n".encode(),
        "code_id": number,
        "run_id": 1000 + number,
        "run_mode": "leaderboard",
        "run_score": 5e-5,
        "run_passed": True,
        "run_result": {"benchmark-count": str(len(cases)), **result},
        "run_system_info": {"gpu": "AMD Instinct MI300X"},
    } | changes


def parquet(*rows, **options):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_struct_array(pa.array(rows)), file, **options)
    return file.getvalue()


def site_entry(number, score=1e-3, user=None, rank=1, **changes):
    """An entry of a gpumode.com board."""
    row = flat(number, score, user)
    shown = {name: row[name] for name in ("score", "user_name", "file_name", "submission_id")}
    return {"rank": rank, **shown, "submission_time": row["submission_time"].isoformat()} | changes


def site_board(*entries, name="matmul_v2", runner="H100", **changes):
    return {"name": name, "deadline": "2100-01-01T00:00:00+00:00", "rankings": {runner: list(entries)}} | changes


def definition(name="gemm_n64", **changes):
    """A FlashInfer definition."""
    return {
        "name": name,
        "op_type": "gemm",
        "axes": {"M": {"type": "var"}, "N": {"type": "const", "value": 64}, "K": {"type": "const", "value": 128}},
        "inputs": {"A": {"shape": ["M", "K"], "dtype": "float16"}, "B": {"shape": ["N", "K"], "dtype": "float16"}},
        "outputs": {"C": {"shape": ["M", "N"], "dtype": "float16"}},
    } | changes


def solution(name="fast", content="import triton\n", **changes):
    spec = {"language": "Triton", "entry_point": "main.py::run"}
    sources = [{"path": "main.py", "content": content}]
    return {"name": name, "definition": "gemm_n64", "author": "some-model", "spec": spec, "sources": sources} | changes


def trace(number, latency_ms=0.5, m=16, solution="fast", definition="gemm_n64", **evaluation):
    return {
        "definition": definition,
        "solution": solution,
        "workload": {"axes": {"M": m}, "inputs": {"A": {"type": "random"}}, "uuid": f"workload-{m}"},
        "evaluation": {
            "status": "PASSED",
            "environment": {"hardware": "NVIDIA B200", "libs": {"torch": "2.9"}},
            "timestamp": moment(number).isoformat(),
            "performance": {"latency_ms": latency_ms, "reference_latency_ms": 1.0, "speedup_factor": 2.0},
        }
        | evaluation,
    }


def json_lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def liger_row(size=1024, median=0.5123, **changes):
    return {
        "kernel_name": "rms_norm",
        "kernel_provider": "liger",
        "kernel_operation_mode": "forward",
        "metric_name": "speed",
        "metric_unit": "ms",
        "x_name": "H",
        "x_label": "hidden size",
        "x_value": size,
        "y_value_50": median,
        "y_value_20": 0.5012,
        "y_value_80": 0.5234,
        "extra_benchmark_config_str": '{"M": 2048, "dtype": "torch.bfloat16", "eps": 1e-06}',
        "gpu_name": "NVIDIA B200",
        "timestamp": "2025-03-24 15:31:39",
        "liger_version": "0.5.10",
    } | changes


def sheet(*rows, **options):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **options)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def mlperf_row(number, result=1000.0, **changes):
    return {
        "ID": f"6.0-{number:04}",
        "version": "v6.0",
        "Submitter": f"Maker {number}",
        "Availability": "available",
        "Category": "closed",
        "Suite": "datacenter",
        "System": f"Server {number}",
        "Model": "llama2-70b-99",
        "Scenario": "Server",
        "Nodes": 2,
        "Accelerator": "NVIDIA B200 (x16)",
        "a#": 8,
        "Software": "Stack 1.0",
        "Notes": "",
        "inferred": 0,
        "weight_data_types": "fp4",
        "Performance_Result": result,
        "Performance_Units": "Tokens/s",
    } | changes
