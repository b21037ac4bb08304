"""The cases, each with its targets."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import years
from benchmarks.live_sites import polls_of
from benchmarks.measure import (
    PER_SHAPE_MANIFEST,
    ROOT,
    Measured,
    Subject,
    first_answer_seconds,
    plain_load_seconds,
    run_kwh,
    size_mb,
    yardstick,
)
from benchmarks.server import FolderSource, HubServer, LiveServer

FULL_ROWS = 60_000
SHORT_ROWS = 6_000
TRIES = 3
TRACE_BYTES = 10**9
FILE_ROWS = 244_800
SWEEP_ROWS = 25_000_000
SWEEP_QUESTIONS = (
    ("find", "gemm", "--gpu", "h200", "m=64", "n=4096", "k=4096"),
    ("find", "gemm", "--gpu", "h200", "m=5001", "n=4096", "k=4096"),
    ("find", "decode", "--gpu", "b200", "batch=32", "heads=32", "kv_heads=8", "kv_len=16"),
    ("sql", "from gemm_timings where is_gpu(gpu, 'h200') and m = 64 and n = 4096 and k = 4096"),
)
COMPARISON_CPU_SECONDS = {
    "from compare_libraries('vllm', 'trtllm')": 5,  # It pairs the shapes of every GPU.
    "from compare_gpus('h100', 'b200')": 3,
    "from compare_versions('vllm', '0.22.0', '0.24.0')": 2,
}
EARLY_DAY = 10
REFRESHED_DAYS = 3
FEWEST_DAYS = EARLY_DAY + REFRESHED_DAYS
COMMANDS = (
    ("show", "kernelbot:1000"),
    ("show", "kernelbot:1000/run/1999/3"),
    ("find", "gemm", "--gpu", "mi300x", "m=1024", "n=1536", "k=7168"),
    ("leaderboard",),
    ("leaderboard", "amd-fp8-mm", "--at", "2025-06-01"),
    ("compare", "kernelbot:1000/run/1999/3", "kernelbot:1001/run/2001/3"),
    ("changes", "--since", "7d"),
)


class Target(NamedTuple):
    name: str
    measured: str
    target: str
    is_met: bool | None
    """None where there is no target, or it was set for other data."""


@dataclass
class Benchmark:
    folder: Path
    rows: int
    days: int
    tables: Path | None = None
    processes: dict[str, Measured] = field(default_factory=dict)
    targets: list[Target] = field(default_factory=list)
    steps: dict[str, dict[str, float]] = field(default_factory=dict)
    queries: dict[str, float] = field(default_factory=dict)
    yardstick: float = 0

    def small(self) -> None:
        """The demo, and one row of one's own. The least of each one's tries counts."""
        tries = []
        with FolderSource("unused", self.folder) as server:
            for number in range(TRIES):
                demo, own = (Subject(self.folder / f"{case}-{number}", server) for case in ("demo", "add"))
                tries.append((demo.run("demo").cpu_seconds, self._add_row(own), self._add_row(own)))
        labels = ("`kwh demo`", "`kwh add` in an empty home", "`kwh add` again")
        for label, *seconds in zip(labels, *tries, strict=True):
            self.targets.append(Target(label, f"{_figure(min(seconds))} CPU s", "none", None))

    def trace(self) -> None:
        _run_module("benchmarks.traces", file := self.folder / "trace.json", TRACE_BYTES)
        run_kwh(home := self.folder / "traced", "demo")
        profiled = run_kwh(home, "profile", str(file))
        file.unlink()
        self._at_most("`kwh profile` of a 1 GB trace", profiled.wall_seconds, 60, " s")
        self._at_most("`kwh profile` of a 1 GB trace: peak memory", profiled.peak_mb, 1000, " MB")

    def refresh(self) -> None:
        is_full_size = self.rows >= FULL_ROWS
        with self._subject(self.rows, self.rows // 10) as subject:
            full = self._full_refresh(subject, "1×")
            self._note_steps(subject, "at 1×", full)
            self.yardstick = yardstick(PER_SHAPE_MANIFEST)
            rate = subject.value("select count(*) from results") / full.cpu_seconds
            with self._judged_if(is_full_size):
                name = f"Speed against the yardstick ({rate:,.0f} runs a CPU second)"
                self._at_least(name, rate / self.yardstick, 2, "×")
            self._at_most("Peak memory", full.peak_mb, 2000, " MB")

            again = self._measure(subject, "nothing changed", "refresh", "kernelbot")
            # The hardest other source: its entries join KernelBot's own cohorts.
            subject.run("refresh", "gpumode")
            subject.server.live_entries += 1
            small = self._measure(subject, "one new entry on a live board", "refresh", "kernelbot", "gpumode")
            with self._judged_if(is_full_size):
                for name, change, limit in (("Nothing changed", again, 10), ("A small change elsewhere", small, 33)):
                    self._at_most(f"{name}: share of the CPU", 100 * change.cpu_seconds / full.cpu_seconds, limit, "%")

            recipes = re.findall(
                r"^### ([^\n]+).*?```sql\n(.*?)```", (ROOT / "docs/cookbook.md").read_text(), re.M | re.S
            )
            questions = {f"`kwh {' '.join(command)}`": command for command in COMMANDS} | {
                t: ("sql", q) for t, q in recipes
            }
            self.queries = {title: subject.run(*command).wall_seconds for title, command in questions.items()}
            self._at_most(
                f"Slowest of {len(questions)} questions, start-up included", max(self.queries.values()), 1.25, " s"
            )
            page = self.folder / "report.html"
            self._measure(subject, "then `kwh report`", "report", "--out", str(page))
            self._at_most("Size of the report", page.stat().st_size / 1e6, 8, " MB")

    def scaling(self) -> None:
        for label, rows in {"0.1×": self.rows // 10, "10×": self.rows * 10}.items():
            with self._subject(rows, rows // 10) as subject:
                self._full_refresh(subject, label)
        for smaller, larger in (("0.1×", "1×"), ("1×", "10×")):
            growth = self.processes[larger].cpu_seconds / self.processes[smaller].cpu_seconds
            self._at_most(f"CPU from {smaller} to {larger}", growth, 12, "×")
        self._at_most("Peak memory at 10×", self.processes["10×"].peak_mb, 4000, " MB")

    def mix(self) -> None:
        """Half the runs from each layout, as in the real dataset. A flat row is a whole attempt, so it costs more."""
        with self._subject(self.rows // 2, self.rows * 8, code_bytes=2_000) as subject:
            self._at_most(
                "Peak memory with mostly flat rows",
                self._full_refresh(subject, "mostly flat rows").peak_mb,
                2000,
                " MB",
            )

    def code(self) -> None:
        rows = self.rows // 3
        with self._subject(0, rows, code_bytes=50_000, group_rows=rows) as subject:
            without = self._measure(
                subject, f"{rows * 50_000 / 1e9:.2g} GB of code, left upstream", "refresh", "kernelbot"
            )
            share = 100 * without.fetched_mb / size_mb(subject.server.folder)
            self._at_most(f"Bytes fetched without the code ({without.requests} requests)", share, 2, "%")
            landed = self._measure(subject, "the same, `--with-code`", "refresh", "kernelbot", "--with-code")
            self._at_most("Peak memory with the code in one row group", landed.peak_mb, 1000, " MB")
            stored = subject.value(
                f"select count(*) from read_parquet('{subject.home}/raw/kernelbot/*/code-*.parquet')"
            )
            distinct = subject.value("select count(distinct code_sha256) from fact_attempts")
            self._at_most(f"Copies stored of each of {distinct:,} distinct texts", stored / distinct, 1, "")

    def files(self) -> None:
        """The sources whose every row is a run with a manifest of its own."""
        rows = self.rows * FILE_ROWS // FULL_ROWS
        for source in ("liger", "flashinfer"):
            with self._local(source, "benchmarks.files", source, self.folder / "data", rows) as subject:
                full = self._measure_load(subject, source)
                self._at_most(f"{source}: peak memory", full.peak_mb, 1000, " MB")
                self._at_least(f"{source}: runs kept", subject.value("select count(*) from results"), rows, "")

    def sweeps(self) -> None:
        """Library timings: made-up ones, or the real tables in `self.tables`."""
        rows, data, source = self.rows * SWEEP_ROWS // FULL_ROWS, self.folder / "data", "aiconfigurator"
        is_full_size = self.rows >= FULL_ROWS or self.tables is not None
        with self._local(
            source, "benchmarks.sweeps", data, rows, *(["--from", self.tables] if self.tables else [])
        ) as subject:
            full = self._measure_load(subject, source)
            plain = plain_load_seconds(data, self.folder / "plain.duckdb")
            name = f"{source}: load ({full.cpu_seconds:.0f} CPU s) against a plain one ({plain:.0f})"
            rows = subject.value("select sum(rows_read) from load_report")
            judging = sum(subject.step_seconds()[f"marts/{name}"] for name in ("slice_faults", "timing_verdicts"))
            # A plain load of the made-up files is several times cheaper for each row.
            with self._judged_if(self.tables is not None, "on the wheel's tables"):
                self._at_most(name, full.cpu_seconds / plain, 1.6, "×")
            with self._judged_if(is_full_size):
                self._at_most(f"{source}: warehouse bytes a row", full.warehouse_mb * 1e6 / rows, 60, "")
                self._at_most(f"{source}: CPU added by judging", 100 * judging / (full.cpu_seconds - judging), 15, "%")
            self._at_most(f"{source}: peak memory", full.peak_mb, 2500, " MB")
            start_up = subject.run("sql", "select 1").cpu_seconds
            for query, limit in COMPARISON_CPU_SECONDS.items():
                self._at_most(f"{source}: `{query}`", subject.run("sql", query).cpu_seconds - start_up, limit, " CPU s")
            asked = {f"`kwh {' '.join(question)}`": subject.run(*question).wall_seconds for question in SWEEP_QUESTIONS}
            self.queries |= asked
            self._at_most(f"{source}: slowest question for one GPU and shape", max(asked.values()), 2, " s")
            export = self._measure(subject, "then `kwh export`", "export")
            self._at_most(f"{source}: peak memory of an export", export.peak_mb, 2500, " MB")
            self._compare_adding(subject)

            _run_module("benchmarks.files", "liger", self.folder / "liger", 2_000)
            subject.run("ingest", "liger", "--from", str(self.folder / "liger"), "--mirror")
            changes = {"another source": self._measure(subject, "then a change in another source", "build")}
            _run_module("benchmarks.sweeps", data, rows, "--change-one")
            changes["one table"] = self._measure(subject, "then a change in one table", "refresh", source)
            for what, change in changes.items():
                share = 100 * change.cpu_seconds / full.cpu_seconds
                with self._judged_if(is_full_size):
                    self._at_most(f"{source}: share of the CPU for a change in {what}", share, 10, "%")
            self._measure(subject, "then `kwh export` again", "export")
            newest = max((subject.home / "snapshots").glob("2*"))
            written = [path for path in newest.glob(f"timings.{source}.*") if path.stat().st_nlink == 1]
            self._at_most(f"{source}: its files written again", len(written), 1, "")

    def years(self) -> None:
        """Two homes on one schedule, a few days and a year old. They take turns, since a machine's speed drifts."""
        young, home, last = self.folder / "young", self.folder / "years", self.days
        for place, day in ((young, EARLY_DAY), (home, last)):
            print(f"Landing: days 1 to {day - REFRESHED_DAYS}", file=sys.stderr)
            _run_module("benchmarks.years", place, 1, day - REFRESHED_DAYS)
        subject = self.compare_refreshes({young: EARLY_DAY, home: last})
        self._check_answers(subject, "after the last refresh")
        (home / "warehouse.duckdb").unlink()
        shutil.rmtree(home / "cache")
        fresh = self._measure(subject, f"day {last}, `kwh build` from nothing", "build")
        self._note_steps(subject, "of the build from nothing", fresh)
        self._at_most(f"Peak memory of building {last} days from nothing", fresh.peak_mb, 1200, " MB")
        self._check_answers(subject, "after the build from nothing")
        shutil.rmtree(home)

    def compare_refreshes(self, last_days: Mapping[Path, int]) -> Subject[LiveServer]:
        """Refresh the younger and the older home through their last days: on one day a source at a time."""
        together: list[tuple[str, ...]] = [years.SOURCES]
        alone: list[tuple[str, ...]] = [(source,) for source in years.SOURCES]
        costs = {sources: dict.fromkeys(last_days, 0.0) for sources in together + alone}
        for days_left, refreshes in zip(reversed(range(REFRESHED_DAYS)), (alone, together, together), strict=True):
            with ExitStack() as stack:
                subjects = {}
                for home, last in last_days.items():
                    _run_module("benchmarks.years", home, last - days_left, last - days_left, "--leave-last")
                    subjects[home] = Subject(home, stack.enter_context(years.serving(home)))
                    subjects[home].server.sites.advance_to(polls_of(last - days_left)[-1])
                    subjects[home].run("build")
                for sources, (home, subject) in product(refreshes, subjects.items()):
                    day = last_days[home] - days_left
                    costs[sources][home] += self._daily_refresh(subject, day, sources).cpu_seconds
        early, late = last_days.values()
        for sources, by_home in costs.items():
            before, after = by_home.values()
            name = f"CPU of refreshing {', '.join(sources)}: by day {late} against day {early}"
            self._at_most(name, after / before, 2, "×")
        return subject

    def _daily_refresh(self, subject: Subject[LiveServer], day: int, sources: tuple[str, ...]) -> Measured:
        before = {source: size_mb(subject.home / "raw" / source) for source in sources}
        measured = self._measure(subject, f"day {day}, {', '.join(sources)}", "refresh", *sources)
        if idle := [source for source in sources if size_mb(subject.home / "raw" / source) == before[source]]:
            raise SystemExit(f"Day {day} landed nothing of {', '.join(idle)}, so its cost says nothing.")
        if sources == years.SOURCES:
            self._note_steps(subject, f"on day {day}", measured)
        return measured

    def _check_answers(self, subject: Subject[LiveServer], when: str) -> None:
        made = {f"{origin} runs": runs for origin, runs in years.runs_made(self.days).items()}
        tables = {f"{source} runs": f"fact_runs where origin = '{source}'" for source in years.SOURCES}
        tables |= {"withdrawn": "fact_attempts where withdrawn_at is not null", "rejected": "rejected_rows"}
        found = {name: subject.value(f"select count(*) from {table}") for name, table in tables.items()}
        expected = {name: made.get(name, 0) for name in tables}
        shown = (", ".join(f"{n:,} {name}" for name, n in counts.items()) for counts in (found, expected))
        self.targets.append(Target(f"Rows {when}", next(shown), next(shown), found == expected))

    def _measure_load(self, subject: Subject[Any], source: str) -> Measured:
        full = self._measure(subject, source, "refresh", source)
        rows = subject.value("select sum(rows_read) from load_report")
        self.processes[f"{source}, {rows:,} rows"] = self.processes.pop(source)
        self._note_steps(subject, f"of {source}", full)
        return full

    def _compare_adding(self, full: Subject[Any]) -> None:
        copy, empty = (replace(full, home=self.folder / name) for name in ("copy", "empty"))
        shutil.copytree(full.home, copy.home, ignore=shutil.ignore_patterns("snapshots"))
        alone = self._add_row(empty)
        for label, cost in {"in a copied home": self._add_row(copy), "again there": self._add_row(copy)}.items():
            name = f"`kwh add` beside those timings, {label} ({cost:.1f} CPU s) against an empty home ({alone:.1f})"
            self._at_most(name, cost / alone, 2, "×")
        self._leave_out_private(copy)
        shutil.rmtree(copy.home)

    def _leave_out_private(self, subject: Subject[Any]) -> None:
        seconds = []
        for flags in ([], ["--include-private"]):
            seconds.append(subject.run("export", *flags).cpu_seconds)
            shutil.rmtree(subject.home / "snapshots")
        usual, whole = seconds
        name = f"an export without that project ({usual:.0f} CPU s) against one with it ({whole:.0f})"
        self._at_most(name, usual / whole, 1.2, "×")
        self._at_most("MCP's first answer after that `kwh add`", first_answer_seconds(subject.home), 20, " s")

    def _add_row(self, subject: Subject[Any]) -> float:
        commit, file = len(list(subject.home.glob("raw/local/*"))), self.folder / "mine.csv"
        file.write_text(f"operation,gpu,dtype,m,n,k,value,unit\ngemm,H200,bf16,64,4096,4096,{20 + commit},us\n")
        return subject.run("add", str(file), "--project", "mine", "--commit", f"c{commit}").cpu_seconds

    @contextmanager
    def _judged_if(self, applies: bool, where: str = "at full size") -> Iterator[None]:
        """For targets that were set for other data. On few rows a build's fixed cost outweighs what they are about."""
        first = len(self.targets)
        yield
        if not applies:
            self.targets[first:] = [
                each._replace(target=f"{each.target} {where}", is_met=None) for each in self.targets[first:]
            ]

    @contextmanager
    def _local(self, source: str, module: str, *arguments: object) -> Iterator[Subject[FolderSource]]:
        data, home = self.folder / "data", self.folder / "home"
        _run_module(module, *arguments)
        try:
            with FolderSource(source, data) as server:
                yield Subject(home, server)
        finally:
            for folder in (data, home):
                shutil.rmtree(folder, ignore_errors=True)

    def _note_steps(self, subject: Subject[Any], label: str, measured: Measured) -> None:
        steps = subject.step_seconds()
        self.steps[label] = steps | {"start-up and ingest": measured.cpu_seconds - sum(steps.values())}

    def _full_refresh(self, subject: Subject[HubServer], label: str) -> Measured:
        return self._measure(subject, label, "refresh", "kernelbot")

    def _measure(self, subject: Subject[Any], label: str, *arguments: str) -> Measured:
        print(f"Measuring: {label}", file=sys.stderr)
        self.processes[label] = subject.run(*arguments)
        return self.processes[label]

    def _at_most(self, name: str, value: float, limit: float, unit: str) -> None:
        self.targets.append(Target(name, f"{_figure(value)}{unit}", f"at most {limit:,g}{unit}", value <= limit))

    def _at_least(self, name: str, value: float, limit: float, unit: str) -> None:
        self.targets.append(Target(name, f"{_figure(value)}{unit}", f"at least {limit:,g}{unit}", value >= limit))

    @contextmanager
    def _subject(
        self, per_shape: int, flat: int, code_bytes: int = 8_000, group_rows: int = 10_000
    ) -> Iterator[Subject[HubServer]]:
        data, home = self.folder / "data", self.folder / "home"
        _run_module("benchmarks.generate", data, per_shape, flat, code_bytes, group_rows)
        try:
            with HubServer(data) as server:
                yield Subject(home, server)
        finally:
            for folder in (data, home):
                shutil.rmtree(folder, ignore_errors=True)


def _run_module(module: str, *arguments: object) -> None:
    """Data is made in a process of its own, because a child's peak memory starts from its parent's."""
    if subprocess.run([sys.executable, "-m", module, *map(str, arguments)], cwd=ROOT).returncode:
        raise SystemExit(f"{module} failed.")


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
