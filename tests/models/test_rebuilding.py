"""The one rule by which models are rebuilt, as `build.state` tells it."""

import shutil

import pytest

from tests.kwh import Kwh
from tests.toy import install, sheet

REBUILT = "select distinct model from build.state where is_rebuilt"


@pytest.fixture
def files(monkeypatch, tmp_path, kwh):
    upstream = install(monkeypatch, tmp_path)
    (upstream / "a.csv").write_bytes(sheet("fast,1,1,ms,,"))
    (upstream / "b.csv").write_bytes(sheet("other,1,2,ms,NVIDIA H100,"))
    kwh.refresh("toy")
    return upstream


def reasons(kwh, model):
    return kwh.column("select reason from build.state where model = ? order by part", model)


def test_only_the_changed_file_and_what_follows_from_it_are_rebuilt_in_a_copied_home_too(files, kwh, tmp_path):
    assert reasons(kwh, "toy/sweep") == ["new", "new"]
    copy = Kwh(shutil.copytree(kwh.path, tmp_path / "copy")).build()
    assert copy.column(REBUILT) == []

    (files / "b.csv").write_bytes(sheet("other,1,3,ms,NVIDIA H100,"))
    assert reasons(copy.refresh("toy"), "toy/sweep") == ["unchanged", "its inputs changed"]
    assert sorted(reasons(copy, "timing_facts (parts)")) == ["its inputs changed", "unchanged"]
    assert reasons(copy, "fact_runs") == ["unchanged"]
    assert copy.column("select value from timings where is_eligible order by 1") == [1e6, 3e6]


def test_select_rebuilds_a_model_and_its_readers_and_names_a_misspelt_one(files, kwh):
    before = kwh.contents()
    assert kwh.run("build", "--select", "run_ranks").code == 0
    rebuilt = set(kwh.column(REBUILT))
    assert {"run_ranks", "results"} <= rebuilt and rebuilt.isdisjoint({"fact_runs", "timing_facts", "toy/sweep"})
    assert reasons(kwh, "run_ranks") == ["selected"]

    assert kwh.run("build", "--select", "toy/sweep").code == 0
    assert "toy/sweep" in kwh.column(REBUILT) and kwh.contents() == before
    wrong = kwh.run("build", "--select", "run_rank")
    assert (wrong.code, "Did you mean run_ranks" in wrong.err) == (2, True)


def test_an_edited_model_is_rebuilt_with_its_readers_and_nothing_else(sql, files, kwh):
    model = sql / "marts" / "timings" / "timing_coverage.sql"
    model.write_text(model.read_text().rstrip() + "\nlimit 1\n")
    assert kwh.build().column(REBUILT) == ["timing_coverage"]
    assert reasons(kwh, "timing_coverage") == ["its code changed"]
    assert kwh.one("select count(*) from timing_coverage") == 1
