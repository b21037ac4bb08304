"""The gate on the set-ups that teams have: real repositories, 20 cases, three repeats and 0.5% noise."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest

import warehouse
from tests.kwh import Kwh, read_report
from tests.repository import Repository
from warehouse.alerts.projects import news
from warehouse.projects.adding import add_results
from warehouse.snapshots.audience import Audience
from warehouse.sources.local.case import Options

CASES = 20


@dataclass
class SetUp:
    main: list
    """How slow each commit m0, m1 and so on is, or None if it was not measured."""
    others: dict
    """By name, the same and the commit's parents. The last one is judged; without any, main's tip is."""
    code: int
    base: str | None = None
    slower: int = 0
    why: str = ""


def three_slower(runner):
    return [runner * 1.2] * 3 + [runner] * (CASES - 3)


STEADY, TWO_RUNNERS = [1] * 6, [1, 1.1, 1.1, 1, 1.1, 1, 1, 1.1, 1, 1.1]
PUSHES = {"a": (1.3, "m5"), "b": (1.3, "a"), "c": (1.3, "b")}
SET_UPS = {
    "sound": SetUp(STEADY, {"a": (None, "m3"), "merge": (1, "m5", "a")}, 0, "m5"),
    "squashed": SetUp([None] * 3, {"a": (1, "m0"), "b": (1, "m1"), "c": (2, "m2")}, 1, why="Measure the main branch"),
    "third_push": SetUp(STEADY, PUSHES, 3, "m5", CASES),
    "docs_tip": SetUp([*STEADY, None], {"a": (1.3, "m4"), "merge": (1.3, "m6", "a")}, 3, "m5", CASES),
    "lost_gain": SetUp([*STEADY, 0.5], {"a": (1, "m6")}, 3, "m6", CASES),
    "equals_slower_main": SetUp([*STEADY, 1.3], {"a": (1.3, "m6")}, 0, "m6"),
    "on_the_slow_runner": SetUp([*TWO_RUNNERS, 1], {"a": (three_slower(1.1), "m10")}, 3, "m10", 3),
    "on_the_fast_runner": SetUp(TWO_RUNNERS, {"a": (three_slower(1), "m9")}, 3, "m9", 3),
    "on_the_same_runner": SetUp(TWO_RUNNERS, {"a": (three_slower(1.1), "m9")}, 3, "m9", 3),
    "sound_on_the_slow_runner": SetUp([*TWO_RUNNERS, 1], {"a": (1.1, "m10")}, 0, "m10"),
    "all_slower_on_two_runners": SetUp(TWO_RUNNERS, {"a": (1.1 * 1.3, "m9")}, 3, "m9", CASES),
    "after_two_reverts": SetUp([1, 1, 2, *STEADY, 1, 1, 1, 2, *STEADY], {"a": (2, "m18")}, 3, "m18", CASES),
    "all_new": SetUp(STEADY, {"a": ([None] * CASES + [1] * CASES, "m5")}, 1, "m5", why="No case has a time at both"),
    "unrelated": SetUp(STEADY, {"a": (1,)}, 1, why="No commit of the main branch"),
    "first_job": SetUp([None, 1], {}, 0),
    "on_main": SetUp([*STEADY, None, 1.3], {}, 3, "m5", CASES),
    "main_moved_on": SetUp([*STEADY, 0.5], {"a": (1, "m5")}, 0, "m5"),
    "merged_main_in": SetUp([*STEADY, 0.5], {"a": (1, "m3"), "b": (1, "a", "m6")}, 3, "m6", CASES),
}


def measure(home, repository, project, name, slowness, day):
    chance, factors = random.Random(project + name), slowness if isinstance(slowness, list) else [slowness] * CASES
    times = [
        {"operation": "k", "n": n, "value": (10 + n) * factor * chance.gauss(1, 0.005), "unit": "us", "gpu": "H100"}
        for n, factor in enumerate(factors)
        for _ in range(3)
        if factor
    ]
    add_results(home, [times], Options(project, commit=repository.commits[name], at=f"2026-02-{day:02}"))


def arrange(folder):
    for project, set_up in SET_UPS.items():
        (folder / project).mkdir()
        repository, tip = Repository(folder / project), f"m{len(set_up.main) - 1}"
        commits = {f"m{n}": (each, f"m{n - 1}") if n else (each,) for n, each in enumerate(set_up.main)} | set_up.others
        for day, (name, (_, *parents)) in enumerate(commits.items(), 1):
            repository.commit(name, day, *parents)
        repository.point("main", tip)
        repository.check_out(list(commits)[-1])
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(repository.path)
            for day, (name, (slowness, *_)) in enumerate(commits.items(), 1):
                if slowness:
                    measure(Kwh(folder / "home").home, repository, project, name, slowness, day)
    Kwh(folder / "home").build()


@pytest.fixture(scope="module")
def folder(once):
    return once("pull-requests", arrange)


@pytest.mark.parametrize("is_in_repository", [True, False])
@pytest.mark.parametrize("project", SET_UPS)
def test_the_command_python_and_the_alerts_give_the_right_verdict(folder, project, is_in_repository, monkeypatch):
    home, expected = Kwh(folder / "home"), SET_UPS[project]
    monkeypatch.chdir(folder / project if is_in_repository else folder)
    done = home.run("regressions", "--project", project, "--all", "--format", "json")
    assert (done.code, sum(row["verdict"] == "slower" for row in done.json)) == (expected.code, expected.slower)
    assert expected.why in done.err
    base = expected.base and (folder / project / ".git/refs/heads" / f"at-{expected.base}").read_text().strip()
    assert {row["base"] for row in done.json} == ({base} if base else set())

    if expected.code == 1:
        with pytest.raises(warehouse.WarehouseError, match=expected.why):
            warehouse.regressions(project, home=home.path)
    elif base:
        verdicts = warehouse.regressions(project, all=True, home=home.path)["verdict"]
        assert verdicts.to_list() == [row["verdict"] for row in done.json]

    with warehouse.connect(home.path) as connection:
        titles = [message.title.rpartition(" at ")[0] for message in news(connection, project, {})]
    assert titles == {0: [], 1: [f"{project} could not be judged"], 3: [f"{project} regressed"]}[expected.code]


def test_the_report_gives_the_same_verdicts(folder, monkeypatch):
    monkeypatch.setattr("warehouse.report.projects.MOST_PROJECTS", len(SET_UPS))
    report = read_report(Kwh(folder / "home").home, datetime.now(UTC), Audience.OWNER)
    assert {each.name: each.passes for each in report.projects} == {name: not s.code for name, s in SET_UPS.items()}


def test_the_main_branch_is_the_remotes_default_or_the_one_that_is_named(kwh, tmp_path, monkeypatch):
    (tmp_path / "origin").mkdir()
    origin = Repository(tmp_path / "origin")
    monkeypatch.chdir(origin.path)
    for day, (name, slowness, *parents) in enumerate([("t", 1), ("a", 1.3, "t"), ("b", 1.3, "a")], 1):
        origin.commit(name, day, *parents)
        measure(kwh.home, origin, "p", name, slowness, day)
    gate = ["regressions", "--project", "p", "--head", origin.commits["b"]]
    done = kwh.build().run(*gate)
    assert done.code == 1 and "--main" in done.err
    assert [kwh.run(*gate, "--main", name).code for name in ("at-t", "at-a", "nowhere")] == [3, 0, 2]

    origin.point("main", "a")
    origin.git("checkout", "-q", "at-t")
    origin.git("clone", "-q", ".", str(tmp_path / "clone"))
    monkeypatch.chdir(tmp_path / "clone")
    assert kwh.run(*gate).code == 3


def test_a_step_that_was_accepted_on_a_branch_holds_for_its_later_pushes(kwh, tmp_path, monkeypatch):
    repository = Repository(tmp_path)
    monkeypatch.chdir(tmp_path)
    for day, (name, slowness, *parents) in enumerate([("m", 1), ("a", 1.3, "m"), ("b", 1.3, "a"), ("c", 2, "b")], 1):
        repository.commit(name, day, *parents)
        repository.point("main", "m")
        measure(kwh.home, repository, "p", name, slowness, day)
    assert kwh.build().run("note", "p@at-a", "Now exact", "--kind", "accepted").code == 0
    for place in (tmp_path, tmp_path.parent):
        monkeypatch.chdir(place)
        assert [kwh.run("regressions", "--project", "p", "--head", repository.commits[n]).code for n in "bc"] == [0, 3]
