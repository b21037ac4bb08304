"""The demo's dataset: eight real timings of submission 3700, and two made-up contests."""

import io
import statistics
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from warehouse.sources import made_up

# m, n, seed and nanoseconds, as KernelIndex shows them; k is 7168.
REAL_TIMINGS = (
    (1024, 512, 6563, 349_800),
    (1024, 576, 12346, 380_900),
    (1024, 1536, 8135, 745_500),
    (6144, 512, 12341, 1_350_000),
    (1024, 4608, 7531, 1_520_000),
    (6144, 576, 9863, 1_550_000),
    (6144, 1536, 6543, 2_510_000),
    (6144, 4608, 65436, 5_920_000),
)
CODE = (
    "import torch\n\ndef custom_kernel(data):\n    return data[0] @ data[1]\n",
    "import triton\nimport triton.language as tl\n\n@triton.jit\ndef kernel(x):\n    tl.load(x)\n",
    'from torch.utils.cpp_extension import load_inline\n\nSOURCE = """__global__ void kernel() {}"""\n',
)


def sample() -> Mapping[str, bytes]:
    deadline = datetime(2025, 9, 2, tzinfo=UTC)
    boards = [
        {"id": 399, "name": "amd-fp8-mm", "deadline": deadline},
        {"id": 540, "name": "matmul_v2", "deadline": datetime(2025, 10, 18, tzinfo=UTC)},
    ]
    return {
        "leaderboards.parquet": _parquet(boards),
        "submissions.parquet": _parquet(_per_shape_rows()),
        "made_up_submissions.parquet": _parquet(_flat_rows()),
    }


def _code(attempt: made_up.Attempt) -> str:
    return f"# Made up for the demo: draft {attempt.draft} of {attempt.author}\n{CODE[attempt.user % len(CODE)]}"


def _per_shape_rows() -> list[dict[str, Any]]:
    def row(submission: int, user: int, time: datetime, code: str | None, means: list[float]) -> dict[str, Any]:
        result: dict[str, str] = {}
        for index, ((m, n, seed, _), mean) in enumerate(zip(REAL_TIMINGS, means, strict=True)):
            case = {"spec": f"k: 7168; m: {m}; n: {n}; seed: {seed}", "mean": mean}
            spread = {"std": mean * 0.02, "runs": 10} if code else {}
            result |= {f"benchmark.{index}.{name}": str(value) for name, value in (case | spread).items()}
        return {
            "submission_id": submission, "leaderboard_id": 399, "user_id": user, "submission_time": time,
            "user_name": made_up.AUTHORS[user] if code else None,
            "file_name": "made_up.py" if code else "submission.py", "code": code and code.encode(),
            "run_id": submission, "run_mode": "leaderboard", "run_passed": True,
            "run_score": statistics.geometric_mean(means) / 1e9 if code else None,
            "run_result": result, "run_system_info": {"gpu": "AMD Instinct MI300X"},
        }  # fmt: skip

    real = [float(timing[3]) for timing in REAL_TIMINGS]
    rows = [row(3700, 99, datetime(2025, 4, 15, 21, 37, 5, 105_000), None, real)]
    for attempt in made_up.contest("amd-fp8-mm", datetime(2025, 4, 20), 16):
        means = [ns / 6 * attempt.slowness * (1 + (attempt.user + n) % 4 / 10) for n, ns in enumerate(real)]
        rows.append(row(9_000_000 + attempt.number, attempt.user, attempt.time, _code(attempt), means))
    return rows


def _flat_rows() -> list[dict[str, Any]]:
    rows = []
    for attempt in made_up.contest("matmul_v2", datetime(2025, 10, 1, tzinfo=UTC), 48):
        shared = {
            "submission_id": 9_100_000 + attempt.number, "leaderboard_id": 540, "problem_name": "matmul_v2",
            "user_id": str(attempt.user), "user_name": attempt.author, "file_name": "made_up.py",
            "submission_time": attempt.time, "code": _code(attempt),
        }  # fmt: skip
        if attempt.number % 7 == 3:
            rows.append({**shared, "status": "failed"})
            continue
        for runner, best in {"B200": 120e-6, "H100": 240e-6}.items():
            ranked = {"score": best * attempt.slowness, "passed": True, "mode": "leaderboard", "runner": runner}
            rows.append({**shared, "status": "succeeded", **ranked})
    return rows


def _parquet(rows: list[dict[str, Any]]) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = io.BytesIO()
    pq.write_table(pa.Table.from_struct_array(pa.array(rows)), file)
    return file.getvalue()
