"""Made-up files in KernelBot's real layouts. The same arguments always give the same bytes."""

import json
import random
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.core.sql_files import SQL

BOARD = "amd-fp8-mm"
START = datetime(2025, 4, 16)
CONTEST = timedelta(days=140)  # A little past the deadline, as in the real data.
GROUP_ROWS = 10_000
TEST_CASES = 11
PREAMBLES = (
    "import torch\n",
    "import triton\nimport triton.language as tl\n",
    'from torch.utils.cpp_extension import load_inline\nSOURCE = """\n#include <hip/hip_runtime.h>\n'
    '__global__ void gemm() {}  // a comment\n"""\n',
)


class Code:
    """Texts that compress about as well as real code: lines drawn from a large pool."""

    def __init__(self) -> None:
        chance = random.Random("lines")
        words = [f"{stem}_{n}" for stem in ("acc", "tile", "offset", "mask", "scale", "block") for n in range(40)]
        forms = (
            "    {} = {} + {} * {}\n",
            "    {} = load({}, {}, '{}')\n",
            "    # {} {} {} {}\n",
            "    {}[{}] = {} // {}\n",
        )
        self.pool = "".join(chance.choice(forms).format(*chance.sample(words, 4)) for _ in range(200_000))

    def text(self, number: int, size: int) -> str:
        start = self.pool.index("\n", number * 104_729 % (len(self.pool) - size - 100))
        return f"# Made up for a benchmark: {number}\n{PREAMBLES[number % 3]}{self.pool[start : start + size]}\n"


def _uniform(salt: int, of: str = "row") -> pl.Expr:
    return (pl.col(of).hash(salt) % 1_000_000).cast(pl.Float64) / 1e6


def _submissions(first: int, last: int, total: int, rows_each: int) -> pl.DataFrame:
    """Times improve over the contest; one submission in ten repeats the code of the one before."""
    return (
        pl.DataFrame({"row": range(first, last)})
        .with_columns(submission=pl.col("row") // rows_each)
        .with_columns(
            share=pl.col("submission") * rows_each / total,
            code_id=pl.col("submission") - (pl.col("submission") % 10 == 9).cast(pl.Int64),
        )
        .with_columns(
            user=(_uniform(1, "code_id") ** 2 * max(total // 100, 10)).cast(pl.Int64),
            time=pl.lit(START) + pl.duration(microseconds=pl.col("share") * (CONTEST / timedelta(microseconds=1))),
            slowness=1 + 20 * 0.05 ** pl.col("share") * _uniform(2, "code_id") + 1 - pl.col("share"),
        )
    )


def _per_shape(total: int, code: Code) -> Iterator[Any]:
    """Two rows for each submission, its public and its secret run."""
    boards = json.loads((SQL / "staging/kernelbot/reference/curated_boards.json").read_bytes())
    cases = next(board["cases"] for board in boards if board["board"] == BOARD)
    fields = {"benchmark-count": pl.lit(str(len(cases))), "check": pl.lit("pass")}
    for index, (m, n, k, seed) in enumerate(cases):
        mean = (20_000 + m * n * k / 5e5) * pl.col("slowness") * (1 + _uniform(10 + index) / 30)
        deviation = mean * (0.002 + _uniform(40 + index) / 40)
        timed = {
            "spec": pl.lit(f"k: {k}; m: {m}; n: {n}; seed: {seed}"),
            "mean": mean.round(2),
            "std": deviation,
            "err": deviation / 10,
            "best": (mean - 2 * deviation).round(0),
            "worst": (mean + 3 * deviation).round(0),
            "runs": (3 + _uniform(70 + index) * 97).cast(pl.Int64),
            "status": pl.lit(None),
            "error": pl.lit(None),
        }
        fields |= {f"benchmark.{index}.{name}": value.cast(pl.String) for name, value in timed.items()}
    for index in range(TEST_CASES):
        for name in ("spec", "status", "error"):
            fields[f"test.{index}.{name}"] = pl.when(_uniform(99) < 0.02).then(pl.lit(f"made-up {name}"))
    log = pl.format("[1/3] made-up compiler output for {}\n" + "warning: unused variable\n" * 40, pl.col("row").hash(5))

    for first in range(0, total, GROUP_ROWS):
        rows = _submissions(first, min(first + GROUP_ROWS, total), total, rows_each=2)
        texts = [code.text(number, 2_000 + number * 37 % 12_000).encode() for number in rows["code_id"]]
        yield rows.select(
            submission_id=pl.col("submission") + 1,
            leaderboard_id=pl.lit(399, pl.Int64),
            user_id="user",
            submission_time=pl.col("time").cast(pl.Datetime("ns")),
            file_name=pl.lit("made_up.py"),
            code=pl.Series(texts),
            code_id="code_id",
            run_id=pl.col("row") + 1,
            run_start_time="time",
            run_end_time="time",
            run_mode=pl.lit("leaderboard"),
            run_score=1e-4 * pl.col("slowness") * (1 + _uniform(3) / 100),
            run_passed=_uniform(4) > 0.01,
            run_result=pl.struct(value.alias(name) for name, value in fields.items()),
            run_compilation=pl.struct(stdout=pl.lit(""), success=True),
            run_meta=pl.struct(
                command=pl.lit("python eval.py"), duration=_uniform(6) * 60, stdout=log, stderr=pl.lit("")
            ),
            run_system_info=pl.struct(
                gpu=pl.lit("AMD Instinct MI300X"), platform=pl.lit("made up"), torch=pl.lit("2.8.0")
            ),
        ).to_arrow()


def _flat(rows: pl.DataFrame, texts: list[str]) -> Any:
    return rows.select(
        submission_id=pl.col("submission") + 10_000_000,
        leaderboard_id=pl.lit(595, pl.Int64),
        problem_name=pl.lit("nvfp4_gemv"),
        user_id=pl.col("user").cast(pl.String),
        user_name=pl.format("made-up {}", "user"),
        code_id=pl.col("code_id") + 10_000_000,
        file_name=pl.lit("made_up.py"),
        submission_time=pl.col("time").dt.replace_time_zone("UTC") + timedelta(days=210),
        status=pl.lit("succeeded"),
        score=2e-5 * pl.col("slowness") * (1 + _uniform(3) / 100),
        passed=True,
        mode=pl.lit("leaderboard"),
        runner=pl.lit("NVIDIA"),
        code=pl.Series(texts),
    ).to_arrow()


def _flat_groups(total: int, code: Code, code_bytes: int, group_rows: int) -> Iterator[Any]:
    for first in range(0, total, group_rows):
        rows = _submissions(first, min(first + group_rows, total), total, rows_each=1)
        yield _flat(rows, [code.text(number, code_bytes) for number in rows["code_id"]])


def _write(path: Path, groups: Iterator[Any]) -> None:
    first = next(groups, None)
    if first is not None:
        with pq.ParquetWriter(path, first.schema) as writer:
            writer.write_table(first)
            for group in groups:
                writer.write_table(group)


def write_dataset(
    folder: Path, per_shape_rows: int, flat_rows: int, flat_code_bytes: int, flat_group_rows: int
) -> None:
    folder.mkdir(parents=True)
    code = Code()
    deadline = datetime(2025, 9, 2, tzinfo=UTC)
    pq.write_table(pa.table({"id": [399], "name": [BOARD], "deadline": [deadline]}), folder / "leaderboards.parquet")
    _write(folder / "submissions.parquet", _per_shape(per_shape_rows, code))
    _write(folder / "made_up_submissions.parquet", _flat_groups(flat_rows, code, flat_code_bytes, flat_group_rows))


def write_growing_file(path: Path, rows: int, first_rows: int) -> None:
    """A version of a flat file that began with `first_rows`. A row is the same in every version that has it."""
    submissions = _submissions(0, rows, first_rows, rows_each=1)
    texts = [f"# Made up for a benchmark: {number}\n{PREAMBLES[number % 3]}" for number in submissions["code_id"]]
    pq.write_table(_flat(submissions, texts), path)


if __name__ == "__main__":
    write_dataset(Path(sys.argv[1]), *map(int, sys.argv[2:]))
