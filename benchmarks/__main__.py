"""Run the cases, print the figures as Markdown, and exit 1 if a target is missed."""

import argparse
import os
import platform
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from benchmarks.cases import FEWEST_DAYS, FULL_ROWS, SHORT_ROWS, Benchmark
from benchmarks.tables import print_table

SHORT_CASES = ("small", "trace", "refresh", "files", "sweeps")
CASES = (*SHORT_CASES, "scaling", "mix", "code", "years")
SHOWN_STEPS = 12
MET = {True: "yes", False: "NO", None: "not judged"}


def report(benchmark: Benchmark) -> None:
    machine = (
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, DuckDB {version('duckdb')}"
    )
    yardstick = f" Yardstick: {benchmark.yardstick:,.0f} digests a CPU second." if benchmark.yardstick else ""
    print(f"{machine}.{yardstick}\n")
    print_table(["Case", "Measured", "Target", "Met"], [(*t[:3], MET[t.is_met]) for t in benchmark.targets])
    print_table(
        ["`kwh refresh`", "CPU s", "Wall s", "Peak MB", "Requests", "Fetched MB", "Raw MB", "Warehouse MB", "Cache MB"],
        [
            (label, f"{m.cpu_seconds:.1f}", f"{m.wall_seconds:.1f}", f"{m.peak_mb:,.0f}", str(m.requests),
             *(f"{size:,.1f}" for size in (m.fetched_mb, m.raw_mb, m.warehouse_mb, m.cache_mb)))
            for label, m in benchmark.processes.items()
        ],
    )  # fmt: skip
    for label, by_step in benchmark.steps.items():
        steps = sorted(by_step.items(), key=lambda step: -step[1])
        if rest := steps[SHOWN_STEPS:]:
            steps[SHOWN_STEPS:] = [(f"{len(rest)} others", sum(seconds for _, seconds in rest))]
        print_table([f"Step {label}", "CPU s"], [(name, f"{seconds:.2f}") for name, seconds in steps])
    print_table(["Question", "Wall s"], [(name, f"{seconds:.2f}") for name, seconds in benchmark.queries.items()])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--long", action="store_true", help="every case, on ten times the rows")
    parser.add_argument("--rows", type=int, help="per-shape rows at 1×, of 18 cases each")
    parser.add_argument("--days", type=int, default=365, help="the length of the history in the years case")
    parser.add_argument("--only", choices=CASES, action="append", help="may be repeated; scaling includes refresh")
    parser.add_argument("--folder", type=Path, help="where to put up to 15 GB of temporary files")
    parser.add_argument("--tables", type=Path, help="a folder of AIConfigurator's real tables, for the sweeps case")
    options = parser.parse_args()
    if options.days < FEWEST_DAYS:
        parser.error(f"--days must be at least {FEWEST_DAYS}")
    wanted = set(options.only or (CASES if options.long else SHORT_CASES))
    rows = options.rows or (FULL_ROWS if options.long else SHORT_ROWS)
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        benchmark = Benchmark(Path(folder).resolve(), rows, options.days, options.tables and options.tables.resolve())
        try:
            for case in CASES:
                if case in wanted or (case == "refresh" and "scaling" in wanted):
                    getattr(benchmark, case)()
        finally:
            report(benchmark)
    sys.exit(1 if any(target.is_met is False for target in benchmark.targets) else 0)


if __name__ == "__main__":
    main()
