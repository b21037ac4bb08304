"""The command line and the Python entry points."""

import csv
import io
import os
import pty
import signal
import subprocess
import sys
import time

import duckdb
import polars as pl
import pytest
from typer.testing import CliRunner

import warehouse
from tests.given import submission
from warehouse.cli import app
from warehouse.cli.progress import TerminalProgress
from warehouse.errors import WarehouseError
from warehouse.sources import SOURCES
from warehouse.sources.registry import load_settings

NAMES = [
    "=HYPERLINK(1)",
    "[red]bold[/red]",
    "\x1b[2Jwiped",
    "x'); drop table results; --",
    "-1+2",
    "long " * 80 + "end",
]


@pytest.fixture(scope="module")
def named(built):
    return built(lambda upstream: upstream.add(*(submission(n, username=name) for n, name in enumerate(NAMES))), "sol")


AUTHORS = "select author, -1.5 as number, observed_at from results order by submission_id"


def test_names_stay_text_in_json_in_a_table_and_in_a_spreadsheet(named):
    rows = named.run("sql", AUTHORS, "--format", "json", env={"TZ": "Asia/Tokyo"}).json
    assert [row["author"] for row in rows] == NAMES
    assert rows[0]["observed_at"] == "2026-05-01T00:00:30+00:00"
    for table in (named.run("sql", AUTHORS).out, named.run("leaderboard", "kernel_1").out):
        assert "\x1b" not in table and "[red]bold[/red]" in table and NAMES[-1] in table
    cells = list(csv.reader(io.StringIO(named.run("sql", AUTHORS, "--format", "csv").out)))
    assert [cells[1][:2], cells[5][:2]] == [["'=HYPERLINK(1)", "-1.5"], ["'-1+2", "-1.5"]]


def test_output_is_utf_8_whatever_the_locale(named):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "1.5 µs" in named.run("sql", "select readable_ns(1500)", env=ascii_only).out


def test_sql_is_read_only_and_its_errors_are_short(named, tmp_path):
    for statement in ("delete from fact_runs", f"copy results to '{tmp_path}/x.csv'", "select nothing from results"):
        done = named.run("sql", statement)
        assert (done.code, done.out) == (1, "")
        assert 1 <= len(done.err.splitlines()) <= 2
    assert list(tmp_path.iterdir()) == []


def test_sql_reads_statements_from_a_pipe(named):
    assert named.run("sql", "--format", "csv", stdin="select ';' as a\n;\nselect 2 as b").out == "a\n;\nb\n2\n"


def test_the_prompt_survives_an_error_and_remembers_its_history(named):
    def type_in(keys):
        ours, theirs = pty.openpty()
        with subprocess.Popen(named.command("sql"), stdin=theirs, stdout=theirs, stderr=theirs) as process:
            os.close(theirs)
            screen = b""
            for count, line in enumerate([*keys, ".quit"], 1):
                while screen.count(b"kwh> ") < count:
                    screen += os.read(ours, 4096)
                os.write(ours, line.encode() + b"\n")
        os.close(ours)
        assert process.returncode == 0
        return screen.decode()

    first = type_in(["select oops;", ".columns results", "select 6 * 7000;"])
    assert "Binder Error" in first and "latency_ns" in first and "42000" in first
    assert "42000" in type_in(["\x10\x10"])  # Ctrl-P twice, past .quit


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_long_query_can_be_stopped(named, stop):
    queries = "select 'started'; select count(*) from range(10_000_000_000_000) where hash(range) = 1"
    unbuffered = os.environ | {"PYTHONUNBUFFERED": "1"}
    process = subprocess.Popen(named.command("sql", queries), stdout=subprocess.PIPE, env=unbuffered)
    try:
        process.stdout.readline()
        time.sleep(0.5)
        process.send_signal(stop)
        process.communicate(timeout=20)
        assert process.returncode == 128 + stop
    finally:
        process.kill()


def test_python_gets_a_polars_frame_with_bound_parameters_and_no_way_to_write(named):
    frame = warehouse.query("select author, rank from results where author = ?", [NAMES[3]], home=named.path)
    assert isinstance(frame, pl.DataFrame) and frame.rows() == [(NAMES[3], 1)]
    with warehouse.connect(named.path) as connection, pytest.raises(duckdb.InvalidInputException, match="read-only"):
        connection.execute("drop table fact_runs")


def test_the_library_and_the_command_line_load_no_prefect_and_no_http_client():
    code = "import sys, warehouse.cli, warehouse.pipeline as p; list(p.SOURCES); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "warehouse.sources.sol" in loaded and {"prefect", "requests", "tenacity"}.isdisjoint(loaded)


def test_a_wrong_call_exits_2_and_a_missing_warehouse_1(kwh):
    unknown, missing = kwh.run("refresh", "kernalbot"), kwh.run("sql", "select 1")
    assert (unknown.code, "kernelbot" in unknown.err) == (2, True)
    assert (missing.code, "kwh demo" in missing.err) == (1, True)


def test_every_command_has_examples_in_its_help():
    names = [command.name for command in app.registered_commands]
    assert "refresh" in names
    for name in names:
        assert f"kwh {name}" in CliRunner().invoke(app, [name, "--help"]).output.partition("Examples:")[2]


def test_the_demo_runs_in_its_own_home_and_ends_with_a_query_that_works(demo):
    folder = demo.path.parent
    printed = (folder.parent / "printed").read_text()
    assert "matmul_v2 on B200" in printed
    assert [path.name for path in folder.iterdir()] == ["kwh-demo"]
    command = printed.partition("Try:\n")[2].splitlines()[0].replace("kwh ", f"{sys.executable} -m warehouse ", 1)
    assert "made-up" in subprocess.check_output(command, shell=True, cwd=folder, text=True)


def test_the_demo_uses_every_source_and_labels_what_it_made_up(demo):
    assert demo.one("select count(distinct source) from load_report where rows_kept > 0") == len(SOURCES)
    unlabelled = (
        "select distinct submission_id from results join fact_attempts using (attempt_key, submission_id) "
        "where not regexp_matches(concat(results.author, file_name, results.board), 'made.up')"
    )
    assert set(demo.column(unlabelled)) == {"1451", "3152", "17583", "8787", "3700"}


def test_real_and_made_up_rows_never_share_a_home(named, demo):
    refused = named.run("demo")
    assert (refused.code, "holds real data" in refused.err) == (1, True)
    assert named.one("select count(*) from results") == len(NAMES)
    with pytest.raises(WarehouseError, match="made-up rows"):
        demo.ingest("sol")


def test_an_address_comes_from_the_environment_then_the_file_then_the_default(kwh, monkeypatch):
    kwh.path.mkdir()
    kwh.home.settings_file.write_text(
        'threads = 3\nmemory_limit = "2GB"\n[sources.liger]\nurl = "mine"\ncron = "5 4 * * *"\n'
        '[sources.sol]\nurl = "unused"\ncron = false',
        encoding="utf-8-sig",
    )
    monkeypatch.delenv("KWH_LIGER_URL")
    settings = load_settings(kwh.home)
    assert (settings.threads, settings.memory_limit) == (1, "2GB")
    assert [
        (settings.sources[name].address, settings.sources[name].cron) for name in ("sol", "liger", "kernelbot")
    ] == [
        (os.environ["KWH_SOL_URL"], None),
        (str(kwh.path / "mine"), "5 4 * * *"),
        ("hf://datasets/GPUMODE/kernelbot-data", "20 3 * * *"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("threads =", "kwh.toml is not valid TOML.*"),
        ("thread = 2", "thread is not a setting. Did you mean threads"),
        ("[sol]\ncron = false", r"Did you mean \[sources.sol\]"),
        ("[sources.soll]", "sources.soll is not a setting. Did you mean sol"),
        ('[sources.sol]\ncron = "61 * * * *"', "sources.sol.cron must be five cron fields"),
        ("[snapshot]\nkeep = 0", "snapshot.keep must be a whole number above 0"),
        ('memory_limit = "lots"', "memory_limit must be a size"),
    ],
)
def test_a_mistake_in_the_settings_is_named(kwh, text, cause):
    kwh.path.mkdir()
    kwh.home.settings_file.write_text(text)
    with pytest.raises(WarehouseError, match=cause):
        load_settings(kwh.home)


def test_without_a_terminal_only_a_long_task_tells_its_progress(capsys, monkeypatch):
    clock = [0]
    monkeypatch.setattr("warehouse.cli.progress.monotonic", lambda: clock[0])
    for seconds in TerminalProgress(logs_long_tasks=True).track("Reading files", [1, 5, 1, 1]):
        clock[0] += seconds
    assert capsys.readouterr().err == "Reading files: 50%\n"
