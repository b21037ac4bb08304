"""The one rule by which models are rebuilt, as `build.state` tells it."""

import shutil
import subprocess
import sys

import pytest

from tests.kwh import ROOT, Kwh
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


FINGERPRINTS = """
from warehouse.build.fingerprints import index_fingerprint, staging_fingerprint
from warehouse.sources import SOURCES
print(staging_fingerprint(SOURCES["liger"]), index_fingerprint(SOURCES["liger"]))
"""


def test_an_upgrade_of_any_file_outdates_what_was_staged(tmp_path):
    for folder in ("warehouse", "sql"):
        shutil.copytree(ROOT / folder, tmp_path / folder)

    def after_editing(name):
        with (tmp_path / name).open("a") as file:
            file.write("\n")
        return subprocess.check_output([sys.executable, "-c", FINGERPRINTS], cwd=tmp_path, text=True).split()

    helpers = ("sources/fields.py", "kernels/families.py", "core/version.py", "a_new_module.py")
    stagings, indexes = zip(*(after_editing(f"warehouse/{name}") for name in helpers), strict=True)
    assert len(set(stagings)) == len(set(indexes)) == len(helpers)
    assert after_editing("sql/staging/sol/gaps.sql")[0] == stagings[-1]
    assert after_editing("sql/a_new_file.sql")[0] != stagings[-1]
