"""Every folder of ../shared/data/cases gives its right result. They are not ours to ship."""

import json

import pytest

from tests.kwh import SHARED
from tests.real_data.test_real_data import land, replay
from warehouse import pipeline

CASES = SHARED / "data" / "cases"
pytestmark = pytest.mark.skipif(not CASES.is_dir(), reason="the reference data in ../shared is absent")


def load(kwh, source, case):
    """Returns what the user is told."""
    outcomes = [kwh.ingest(source, CASES / case), pipeline.build(kwh.home)]
    assert [outcome.message for outcome in outcomes if not outcome.ok] == []
    assert kwh.rows("from rejected_rows") == []
    return " ".join(problem for outcome in outcomes for problem in outcome.problems)


def test_every_folder_has_a_test():
    folders = [path.name for path in CASES.iterdir() if path.is_dir()]
    assert [name for name in folders if f"test_{name.replace('-', '_')}" not in globals()] == []


def test_secret_runs(kwh):
    with replay(data=CASES / "secret-runs") as server:
        land(kwh, server, "kernelbot", "gpumode")
    replies = (CASES / "secret-runs" / "gpumode" / "leaderboard").iterdir()
    boards = [json.loads(path.read_text())["data"] for path in replies]
    published = [
        (board["name"], runner, entry["rank"], entry["user_name"], str(entry["submission_id"]), entry["score"] * 1e9)
        for board in boards
        for runner, entries in board["rankings"].items()
        for entry in entries
    ]
    ours = kwh.tuples("select board, division, rank, author, submission_id, latency_ns from standings order by all")
    assert ours == sorted(published)
    assert {row[:2] for row in ours} == {("amd-identity", "MI300"), ("amd-all2all", "MI300x8")}
    assert kwh.rows("from board_caveats") == []


def test_failed_secret_run(kwh):
    load(kwh, "kernelbot", "failed-secret-run")
    assert kwh.column("select submission_id from flags where flag = 'failed_sibling'") == ["2"]
    assert kwh.column("select caveat from board_caveats") == ["secret_runs"]


def test_renamed_mode(kwh):
    assert "'public'" in load(kwh, "kernelbot", "renamed-mode")
    assert kwh.tuples("select count(*), count(distinct protocol_digest) from results") == [(2, 2)]
    assert kwh.column("select author from standings") == ["ann"]


def test_same_name_solutions(kwh):
    assert "mine.json, old_mine.json" in load(kwh, "flashinfer", "same-name-solutions")
    assert kwh.tuples("select implementation, language, code_sha256 from results") == [("mine", "unknown", None)]


def test_sol_local_languages(kwh):
    assert load(kwh, "flashinfer", "sol-local-languages") == ""
    assert kwh.column("select language from results") == ["triton"]


def test_flashinfer_2025_workloads(kwh):
    assert load(kwh, "flashinfer", "flashinfer-2025-workloads") == ""
    assert kwh.tuples("select sum(rows_kept), (select count(*) from results) from load_report") == [(2, 0)]


def test_liger_speed_graph(kwh):
    load(kwh, "liger", "liger-speed-graph")
    runs = kwh.tuples("select metric, latency_ns, cohort_size from results order by 1")
    assert runs == [("latency", 100_000, 1), ("speed_graph", 79_700, 1)]


def test_mlperf_both_summaries(kwh):
    assert load(kwh, "mlperf", "mlperf-both-summaries") == ""
    assert kwh.column("select round from fact_serving_runs") == ["v6.0"]


def test_mlperf_older_round(kwh):
    assert load(kwh, "mlperf", "mlperf-older-round") == ""
    assert kwh.tuples("select round, iso_time(observed_at)[:10] from fact_serving_runs") == [("v4.1", "2024-08-28")]
