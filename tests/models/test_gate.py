"""`kwh regressions` as a CI gate: its verdicts, and the commits that it takes from git."""

import random

import pytest

from benchmarks.alarms import job_rates
from tests.kwh import Kwh
from tests.repository import Repository
from tests.unit.test_own_files import CUTLASS, DENSE
from warehouse.projects.adding import add_results
from warehouse.sources.local.case import Options


def steady(count, repeats=1):
    chance = random.Random(count)
    return [[50 * chance.gauss(1, 0.004) for _ in range(repeats)] for _ in range(count)]


def spiky(*last):
    return [*steady(6), [160], *steady(7), [155], *steady(3), *last]


# The repeats at each commit, and the verdict on the last.
SERIES = {
    "once": ([[50], [60]], "slower"),
    "thrice": ([[48.5, 50, 51.5], [58, 60, 62]], "slower"),
    "slight_once": ([[50], [53]], "uncertain"),
    "slight_often": ([*steady(1, 9), [value * 1.06 for value in steady(2, 9)[0]]], "slower"),
    "scattered": ([[40, 50, 62], [44, 56, 70]], "uncertain"),
    "disturbed": ([*steady(30, 3), [60, 60.2, 90]], "slower"),
    "cold": ([[200, 50, 50.5], [2000, 500, 505]], "slower"),
    "cold_of_two": ([[2000, 50], [500, 505]], "slower"),
    "across_failure": ([*steady(9), [None], [150]], "slower"),
    "third_spike": (spiky([150]), "slower"),
    "equals_its_base": (spiky([150], [151]), "same"),
    "new_level": ([*steady(9), [150], [151], [150]], "same"),
    "lucky_base": ([*steady(12), [25], [50.1]], "uncertain"),
    "slower_either_way": ([*steady(12), [25], [80]], "slower"),
    "believed_base": ([*steady(12), [25, 25.2], [50]], "slower"),
    "disputed_base": ([*steady(12), [25, 49], [50]], "uncertain"),
    "after_a_spike": ([*steady(12), [25], [50], [60]], "slower"),
    "unlucky_base": ([*steady(12), [80], [62]], "uncertain"),
    "reverted_gain": ([*steady(12), [25], [25.1], [50]], "slower"),
    "drift": ([*steady(15), *([50 * 1.025**n] for n in range(1, 11))], "same"),
    "early": ([[45], [45.3], [51], [51.2], [50.9], [51.1]], "same"),
}


def rows(commit, *values, **columns):
    return [{"operation": "k", "value": v, "unit": "us", "gpu": "H100", "commit": commit, **columns} for v in values]


# A file for each run: its commit, its time, and the column `box`.
RUNS = {
    "moved": [("a", 50, "p"), ("b", 65, "q")],
    "run_again": [("a", 50, "p"), ("a", 50.1, "q"), ("b", 50, "p"), ("c", 65, "q")],
    "named": [("a", 50, "p"), ("b", 65, "q")],
    "side_by_side": [("a", 50, "p"), ("a", 90, "q"), ("b", 50.1, "p"), ("b", 90.1, "q")],
}
# Each commit's day, time if it was measured, and parents.
HISTORY = {
    "root": (1, 10, []), "unmeasured": (2, None, ["root"]), "newer": (9, 10, ["unmeasured"]),
    "branch": (3, 30, ["unmeasured"]), "merge": (10, 30, ["newer", "branch"]), "rebased": (4, 30, ["newer"]),
    "rewritten": (11, 30, []),
}  # fmt: skip


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    made = Repository(tmp_path_factory.mktemp("repository"))
    for name, (day, _, parents) in HISTORY.items():
        made.commit(name, day, *parents)
    made.point("main", "merge")
    made.git("tag", "-a", "v1", "-m", "v1", made.commits["root"])
    return made


@pytest.fixture(scope="module")
def home(tmp_path_factory, repository):
    folder = tmp_path_factory.mktemp("gate")
    projects = {
        name: [r for n, each in enumerate(points) for r in rows(f"c{n}", *each)] for name, (points, _) in SERIES.items()
    }
    projects["git"] = [
        row
        for name, (day, time, _) in HISTORY.items()
        if time
        for row in rows(repository.commits[name], time, at=f"2026-01-{day:02}")
    ] + rows("f" * 40, 3, at="2026-01-20")
    projects["noisy"] = rows("a", 50, stddev=12, iterations=900) + rows("b", 56, stddev=14, iterations=800)
    projects["hosts"] = [row for c in "ab" for n in (1, 2) for row in rows(c, 50, n=n, slot=f"{c}{n}")]
    projects["failed"] = rows("a", "50") + rows("b", "failed")
    kwh = Kwh(folder / "home")
    for name, results in projects.items():
        add_results(kwh.home, [results], Options(name))
    for project, runs in RUNS.items():
        for commit, time, box in runs:
            results = [row for n in (1, 2) for row in rows(commit, time * n, n=n, box=box)]
            add_results(kwh.home, [results], Options(project, axes=["box"] if project == "named" else []))
    for commit, (cluster, time) in {"a": (1, "0.5"), "b": (2, "0.8")}.items():
        kernels = (DENSE.format(8).replace("dense", name).replace("0.5\n", f"{time},{cluster}\n") for name in "xy")
        (folder / "c.csv").write_text(CUTLASS.replace("Runtime", "Runtime,cluster_n") + "".join(kernels))
        add_results(kwh.home, [folder / "c.csv"], Options("retuned", gpu="H100", commit=commit))
    return kwh.build()


def gate(home, project, *options):
    return home.run("regressions", "--project", project, *options)


@pytest.mark.parametrize("name", SERIES)
def test_each_kind_of_series_gets_its_verdict(home, name):
    done, expected = gate(home, name, "--all", "--format", "json"), SERIES[name][1]
    assert (done.json[0]["verdict"], done.code) == (expected, 3 * (expected == "slower"))


def test_a_drift_and_an_early_step_are_told(home):
    assert "k has drifted by +28.0% over the last 10 commits" in gate(home, "drift").out
    assert "drift" not in gate(home, "equals_its_base").out + gate(home, "new_level").out
    drift, early = (home.run("history", "--project", name, "--format", "json").json for name in ("drift", "early"))
    assert not any(point["is_outlier"] for point in drift + early) and drift[-1]["drift_commits"] == 10
    assert [point["commit"] for point in early if point["is_change"]] == ["c2"]


def test_a_files_own_noise_counts_and_a_retuned_kernel_keeps_its_series(home):
    assert [(row["verdict"], row["state"]) for row in gate(home, "noisy", "-f", "json").json] == [
        ("uncertain", "timed")
    ]
    assert [row["verdict"] for row in gate(home, "retuned", "-f", "json").json] == ["slower", "slower"]


@pytest.mark.parametrize(
    ("project", "states", "code"),
    [
        ("failed", "slower,vanished", 1), ("failed", "failed", 3), ("hosts", "vanished", 3), ("noisy", "uncertain", 3),
        ("once", "failed", 0), ("once", "slow", 2), ("new_level", "slower,failed,vanished,uncertain", 0),
    ],
)  # fmt: skip
def test_fail_on_names_what_fails_a_job(home, project, states, code):
    assert gate(home, project, "--fail-on", states).code == code


def test_comparing_nothing_is_said_first_with_the_column_that_caused_it(home):
    said = gate(home, "hosts").out
    assert gate(home, "hosts").code == 1
    assert said.startswith("NOTHING WAS COMPARED") and "only in slot" in said and "--ignore slot" in said


def test_a_column_that_follows_the_commit_from_file_to_file_is_no_axis(home):
    for project in ("moved", "run_again"):
        found = gate(home, project, "-f", "json").json
        assert [(row["axes"], row["verdict"]) for row in found] == [({"n": n}, "slower") for n in (1, 2)]
    assert "changed from p to q" in gate(home, "moved").out
    assert gate(home, "named").code == 1
    assert [row["verdict"] for row in gate(home, "side_by_side", "--all", "-f", "json").json] == ["same"] * 4


def test_few_jobs_are_falsely_red_and_steps_are_found():
    red, found = job_rates(commits=1, shared=0, jobs=40)
    assert red <= 0.05 and found >= 0.95


@pytest.mark.parametrize(
    ("at", "options", "code", "base"),
    [
        ("branch", [], 3, "root"), ("newer", [], 0, "root"), ("merge", [], 3, "newer"), ("rebased", [], 3, "newer"),
        ("unmeasured", ["--head", "at-rebased", "--base", "v1"], 3, "root"),
        ("merge", ["--base", "HEAD^2"], 0, "branch"),
        ("rewritten", ["--base", "fffffff"], 3, None),
    ],
)  # fmt: skip
def test_the_base_is_the_nearest_measured_ancestor(home, repository, monkeypatch, at, options, code, base):
    repository.git("checkout", "-q", "--detach", repository.commits[at])
    monkeypatch.chdir(repository.path)
    done = gate(home, "git", "--all", "-f", "json", *options)
    assert (done.code, done.json[0]["base"]) == (code, repository.commits.get(base, "f" * 40))


def test_other_branches_never_count(home, repository, monkeypatch):
    monkeypatch.chdir(repository.path)
    repository.git("checkout", "-q", "--detach", repository.commits["unmeasured"])
    done = gate(home, "git")
    assert done.code == 1 and "no results of HEAD" in done.err
    repository.git("checkout", "-q", "--detach", repository.commits["rewritten"])
    assert "name an old commit with --base" in gate(home, "git").err
    repository.git("checkout", "-q", "--detach", repository.commits["rebased"])
    history = [point["commit"] for point in home.run("history", "--project", "git", "--format", "json").json]
    assert history == [repository.commits[name] for name in ("root", "newer", "rebased")]
    assert gate(home, "once").code == 3  # Plain labels keep their order, in a repository too.


@pytest.mark.parametrize(
    ("at", "depth", "code", "words"),
    [("branch", 1, 1, "--unshallow"), ("unmeasured", 1, 1, "no results of HEAD"), ("rebased", 2, 1, "--unshallow")],
)
def test_a_shallow_clone_never_passes_for_want_of_history(
    home, repository, tmp_path, monkeypatch, at, depth, code, words
):
    repository.git("checkout", "-q", "main")
    repository.git("clone", "-q", f"--depth={depth}", "-b", f"at-{at}", repository.path.as_uri(), str(tmp_path / "c"))
    monkeypatch.chdir(tmp_path / "c")
    done = gate(home, "git")
    assert done.code == code and words in done.err


def test_outside_the_repository_time_orders_the_commits(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert gate(home, "git", "--all", "-f", "json").json[0]["head"] == "f" * 40
