"""Measuring one `kwh` process, and the baselines that its speed is stated against."""

import asyncio
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import rfc8785

from benchmarks.server import FolderSource, Server
from warehouse.core.disk import size_of

ROOT = Path(__file__).resolve().parents[1]
PLAIN_LOAD = """
import duckdb, sys
query = "create table loaded as from read_parquet(?, union_by_name = true, filename = true)"
duckdb.connect(sys.argv[1]).execute("set enable_progress_bar = false").execute(query, [f"{sys.argv[2]}/**/*.parquet"])
"""
MB = 1e6
PER_SHAPE_MANIFEST = {
    "apiVersion": "kernelindex.dev/v1alpha1",
    "kind": "BenchmarkRun",
    "spec": {
        **{f"{part}Digest": "sha256:" + "0" * 64 for part in ("environment", "implementation", "protocol", "workload")},
        "measurements": [{"metric": "latency", "sampleCount": 100, "statistic": "std", "unit": "ns", "value": 1234.56}],
        "observedAt": "2025-04-20T00:00:00.000Z",
        "sourceNative": {
            "benchmark": "amd-fp8-mm/0",
            "externalId": "submission/1",
            "metrics": {"best_ns": 98765.4, "leaderboard_score_s": 0.000123456, "mean_ns": 101234.567},
            "source": "gpumode-kernelbot",
        },
        "status": "passed",
        "timing": {
            "latencyNs": {"maximum": 105432, "mean": 101235, "minimum": 98765},
            "primaryStatistic": "mean",
            "samples": 100,
        },
    },
}
"""A made-up run with every field of a real per-shape one."""
AnyServer = TypeVar("AnyServer", bound=Server)


@dataclass(frozen=True)
class Measured:
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float
    requests: int
    fetched_mb: float
    raw_mb: float
    warehouse_mb: float
    cache_mb: float
    output: str


@dataclass(frozen=True)
class Subject(Generic[AnyServer]):
    """A home, and the server that it is filled from."""

    home: Path
    server: AnyServer

    def run(self, *arguments: str) -> Measured:
        requests, sent, started = self.server.requests, self.server.bytes_sent, time.monotonic()
        with tempfile.TemporaryFile() as output:
            command = [sys.executable, "-m", "warehouse", "--home", str(self.home), *arguments]
            process = subprocess.Popen(command, env=self.server.environment(), stdout=output, cwd=ROOT)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode, wall = os.waitstatus_to_exitcode(status), time.monotonic() - started
            if process.returncode:
                raise SystemExit(f"kwh {' '.join(arguments)} failed.")
            output.seek(0)
            return Measured(
                cpu_seconds=usage.ru_utime + usage.ru_stime,
                wall_seconds=wall,
                peak_mb=usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MB,
                requests=self.server.requests - requests,
                fetched_mb=(self.server.bytes_sent - sent) / MB,
                raw_mb=size_mb(self.home / "raw"),
                warehouse_mb=size_mb(self.home / "warehouse.duckdb"),
                cache_mb=size_mb(self.home / "cache"),
                output=output.read().decode(),
            )

    def value(self, sql: str) -> Any:
        return next(iter(json.loads(self.run("sql", sql, "--format", "json").output)[0].values()))

    def step_seconds(self) -> dict[str, float]:
        """CPU time of the last build, model by model."""
        return dict(json.loads((self.home / "log" / "build-cpu-seconds.json").read_bytes()))


def run_kwh(home: Path, *arguments: str) -> Measured:
    """A question to a home that is already filled."""
    with FolderSource("unused", home) as server:
        return Subject(home.resolve(), server).run(*arguments)


def first_answer_seconds(home: Path) -> float:
    """From a client's first question to the answer of a server that has just started."""
    from mcp import Client, StdioServerParameters

    async def ask() -> float:
        arguments = ["-m", "warehouse", "--home", str(home), "mcp"]
        async with Client(StdioServerParameters(command=sys.executable, args=arguments, cwd=ROOT)) as client:
            started = time.monotonic()
            if (await client.call_tool("sql", {"query": "select count(*) from timing_coverage"})).is_error:
                raise SystemExit("kwh mcp gave no answer.")
            return time.monotonic() - started

    return asyncio.run(ask())


def plain_load_seconds(tables: Path, database: Path) -> float:
    """The CPU time of putting the files into one DuckDB table as they are."""
    process = subprocess.Popen([sys.executable, "-c", PLAIN_LOAD, database, tables])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The plain load failed.")
    database.unlink()
    return usage.ru_utime + usage.ru_stime


def size_mb(path: Path) -> float:
    return size_of(path) / MB


def yardstick(manifest: Any) -> float:
    """Digests of one run's manifest in a CPU second of Python: the best of five tries, which is the hardest to beat."""
    rates = []
    for _ in range(5):
        started = time.process_time()
        for _ in range(5_000):
            hashlib.sha256(rfc8785.dumps(manifest)).hexdigest()
        rates.append(5_000 / (time.process_time() - started))
    return max(rates)
