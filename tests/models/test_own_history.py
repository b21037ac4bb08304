"""Adding one's own results, and following them from commit to commit."""

import os
import random
import subprocess

import pandas as pd
import pytest

import warehouse
from benchmarks.alarms import RUNNERS, rates
from tests import given
from tests.kwh import Kwh
from warehouse.projects.adding import add_results
from warehouse.sources.local import DEMO_PROJECT
from warehouse.sources.local.case import Options


def row(project, commit, value, operation="softmax", unit="us", gpu="H100", **others):
    return project, {"operation": operation, "value": value, "unit": unit, "gpu": gpu, "commit": commit, **others}


def rows():
    chance = random.Random(0)
    for commit, slowness in (("c1", 1), ("c2", 1.13)):
        yield row("two", commit, 7.0 * slowness)
        yield row("two", commit, 100 * slowness, "copy", "GB/s")
        yield row("two", commit, 7.0 if commit == "c1" else 7.1, "steady")
        yield row("two", commit, 7.0 if commit == "c1" else 7.4, "slight")
        yield row("two", commit, 7.0 if commit == "c1" else None, "a|b")
        yield row("moved", commit, 7.0 * slowness, gpu="A100" if commit == "c1" else "T4")
        yield row("renamed", commit, 7.0 * slowness, implementation=f"kernel_{commit}")
    yield row("two", "c1", 7.0, "gone")
    yield row("two", "c2", 7.0, "born")
    yield row("first", "c1", 7.0)
    for number in range(30):
        last = 1.12 if number == 29 else 1
        yield row("noisy", f"n{number}", 10 * (1 + 0.06 * (-1) ** number * chance.uniform(0.5, 1)) * last)
        level = (1 if number < 15 else 1.1) * (1.5 if number == 6 else 1)
        yield row("stepped", f"s{number}", 10 * level * chance.gauss(1, 0.005) * (1.07 if number == 29 else 1))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    kwh, made = Kwh(tmp_path_factory.mktemp("own")), list(rows())
    for project in dict(made):
        add_results(kwh.home, [[each for name, each in made if name == project]], Options(project))
    return kwh.build()


def verdicts(home, project, *options):
    done = home.run("regressions", "--project", project, "--format", "json", *options)
    return done.code, {row["operation"]: (row["verdict"], row["state"]) for row in done.json}


def test_only_what_changed_is_told_and_only_a_slowdown_exits_3(home):
    assert verdicts(home, "two") == (3, {
        "softmax": ("slower", "timed"), "copy": ("faster", "timed"), "slight": ("uncertain", "timed"),
        "a|b": ("uncertain", "failing"), "gone": ("uncertain", "vanished"),
    })  # fmt: skip
    assert verdicts(home, "two", "--all")[1]["steady"] == ("same", "timed")
    assert verdicts(home, "two", "--min-change", "20")[0] == 0
    assert verdicts(home, "two", "--base", "c2", "--head", "c1")[1]["copy"] == ("slower", "timed")
    assert verdicts(home, "first") == (0, {})
    report = home.run("regressions", "--project", "two", "--format", "markdown").out
    assert "| slower | softmax | 7 µs | 7.91 µs | +13.0% |" in report and r"| now failed | a\|b | 7 µs |" in report


def test_the_noise_comes_from_the_series_own_history(home):
    assert verdicts(home, "noisy", "--base", "n27") == (0, {"softmax": ("uncertain", "timed")})
    assert verdicts(home, "stepped") == (3, {"softmax": ("slower", "timed")})


def test_another_gpu_or_kernel_is_stated(home):
    moved, renamed = (home.run("regressions", "--project", name) for name in ("moved", "renamed"))
    assert moved.code == 1 and "GPU changed from A100 to T4" in moved.out
    assert renamed.code == 3 and "from kernel_c1 to kernel_c2" in renamed.out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["twoo"], "Did you mean two"),
        (["two", "--base", "zz"], 'no results of "zz"'),
        (["two", "--head", "c"], "several"),
    ],
)
def test_an_unknown_project_or_commit_is_named(home, options, words):
    done = home.run("regressions", "--project", *options)
    assert done.code == 1 and words in done.err


def test_history_finds_the_step_and_ignores_the_outlier(home, tmp_path):
    points = home.run("history", "--project", "stepped", "--format", "json", "--plot", tmp_path / "h.svg").json
    assert [(p["commit"], p["verdict"]) for p in points if p["is_change"]] == [("s15", "slower")]
    assert [p["commit"] for p in points if p["is_outlier"]] == ["s6"] and len(points) == 30
    assert "+10%" in (tmp_path / "h.svg").read_text()
    assert "no changes" in home.run("history", "--project", "noisy").out
    assert home.run("history", "--project", "two", "--only", "copy").out.count(" commits, ") == 1


@pytest.mark.parametrize("runner", RUNNERS[:2])
def test_false_alarms_are_rare_and_steps_are_found(runner):
    shares = rates(runner, 300)
    assert shares["history: false"] < 0.01 and shares["regressions: false"] <= 0.02
    assert shares["history: found"] > 0.97 and shares["regressions: found"] > 0.95


def test_adding_takes_gits_head_lands_once_and_all_or_nothing(kwh, tmp_path, monkeypatch):
    def commit(day):
        names = ["-c", "user.name=x", "-c", "user.email=x@example.invalid"]
        environment = os.environ | {"GIT_COMMITTER_DATE": f"2026-01-{day}T00:00:00Z"}
        subprocess.run(["git", *names, "commit", "-q", "--allow-empty", "-m", day], check=True, env=environment)
        return subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()

    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "-q", "-b", "main"], check=True)
    old, new = commit("01"), commit("02")
    for name, value in {"new.csv": "7.9", "old.csv": "7.0", "bad.csv": "fast"}.items():
        (tmp_path / name).write_text(f"operation,value,unit,gpu\nsoftmax,{value},us,A100\n")
    assert kwh.run("add", "new.csv", "bad.csv", "--project", "p").code == 1 and not kwh.loads("local")
    added = kwh.run("add", "new.csv", "--project", "p", "--gpu", "H100")
    assert f"Assumed the commit {new[:10]}" in added.err and "--gpu H100 overrides A100" in added.err
    commit("03")
    assert "added before" in kwh.run("add", "new.csv", "--project", "p", "--gpu", "H100").err
    frame = pd.DataFrame([{"operation": "softmax", "value": 7.0, "unit": "us"}])
    assert warehouse.add(frame, "p", gpu="H100", commit=old[:8], home=kwh.path).state == "landed"
    assert kwh.tuples('select "commit", latency_ns, is_private from timings order by 2') == [
        (old[:8], 7000, True),
        (new, 7900, True),
    ]
    assert "no results of HEAD" in kwh.run("regressions", "--project", "p").err
    subprocess.run(["git", "checkout", "-q", new], check=True)
    assert verdicts(kwh, "p")[0] == 3  # The older commit was added later.

    key = kwh.one("select timing_key from timings where latency_ns = 7900")
    kwh.run("note", key, "It is exact now", "--kind", "accepted")
    assert verdicts(kwh, "p") == (0, {"softmax": ("same", "timed")}) and "It is exact now" in kwh.run("show", key).out
    assert kwh.run("retract", "local", kwh.loads("local")[-1].name).code == 0 and verdicts(kwh, "p")[0] == 3
    kwh.run("note", f"p@{new[:7]}", "The runner was busy", "--kind", "outlier")
    assert verdicts(kwh, "p") == (1, {})
    assert [point["commit"] for point in kwh.run("history", "--project", "p", "--format", "json").json] == [old[:8]]
    assert kwh.run("status").code == 0 and kwh.run("refresh", "local").code == 2


def test_a_note_on_a_public_run_is_shown_changes_no_rank_and_is_not_passed_on(kwh, upstream, tmp_path):
    upstream.files["liger/all_benchmark_data.csv"] = given.sheet(given.liger_row()).encode()
    before = kwh.refresh("liger").rows("from results")
    assert kwh.run("note", before[0]["run_digest"][7:19], "secret words", "--kind", "doubt").code == 0
    assert kwh.run("note", before[0]["run_key"], "x", "--kind", "outlier").code == 2
    assert kwh.rows("from results") == before and "secret words" in kwh.run("show", before[0]["run_key"]).out
    assert kwh.run("export", tmp_path / "out", "--redistributable-only").code == 0
    assert Kwh(tmp_path / "out").rows("from notes") == []


def test_the_demo_has_one_regression_and_find_marks_what_is_yours(demo):
    done = demo.run("regressions", "--project", DEMO_PROJECT, "--format", "json")
    assert (done.code, [(row["verdict"], row["axes"]["m"]) for row in done.json]) == (3, [("slower", 2048)])
    search = ("find", "gemm", "--gpu", "h100", "--dtype", "bf16", "m=4096", "n=4096", "k=4096")
    assert f"> yours {DEMO_PROJECT}" in demo.run(*search, "--limit", "1").out
    first = demo.run(*search, "--mine", "0.15ms", "--format", "json").json[0]
    assert (first["is_yours"], first["rank"], round(first["tflops"])) == (True, None, 916)
    assert "Yours would be 1 of" in demo.run(*search, "--mine", "150µs").out
    assert demo.run(*search, "--mine", "150").code == demo.run(*search[:-3], "--mine", "1us").code == 2
