"""Answers that could mislead: noise, flags where results are shown, failures, and the training set."""

import os
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests import given
from tests.given import case, flat, per_shape
from tests.kwh import Kwh
from tests.upstream import FLASHINFER
from warehouse.snapshots.export import export

TRACEBACK = "Traceback\n" + "  a frame\n" * 400 + "torch.OutOfMemoryError: CUDA out of memory"


def code(name):
    return {"code": f"import torch\nkernel = '{name}'\n"}


def arrange(upstream):
    def on(board, *rows):
        return [row | {"problem_name": board, "leaderboard_id": sum(board.encode())} for row in rows]

    # Five codes were run twice on the H100: three agree closely, and two are far apart.
    repeats = [
        flat(number + again, 1e-2 * (1 + again * apart), user=number, **code(number))
        for number, apart in zip(range(100, 110, 2), (0.0004, 0.0004, 0.0006, 0.08, 13), strict=True)
        for again in (0, 1)
    ]
    alice = [(1, 8e-3, "a"), (2, 4e-3, "b"), (3, 3.5e-3, "b"), (4, 3.49e-3, "c"), (5, 2e-3, "d"), (600, 1e-3, "late")]
    upstream.dataset["leaderboards.parquet"] = given.parquet(
        {
            "id": 540,
            "name": "matmul_v2",
            "deadline": given.moment(500),
            "description": "Multiply.",
            "reference": "a @ b",
        }
    )
    few = ((21, 1e-3, 4), (22, 1e-3, 4), (23, 2e-3, 5))
    travel = ((31, 5e-3, "H100"), (32, 4e-3, "H100"), (33, 6e-3, "L4"))
    upstream.dataset["a.parquet"] = given.parquet(
        *(flat(number, score, user=1, **code(name)) for number, score, name in alice),
        flat(7, 1.0023e-3, user=2),
        *on("matmul", flat(11, 9e-3, user=3), flat(12, 6e-3, user=3), *repeats),
        *on("few", *(flat(n, score, user=u, runner="T4", **code(u)) for n, score, u in few)),
        *on("travel", *(flat(number, score, runner=gpu, **code("t")) for number, score, gpu in travel)),
    )
    failed = {"run_passed": False, "run_score": None, "run_meta": {"stderr": ""}}
    upstream.dataset["submissions.parquet"] = given.parquet(
        per_shape(
            41,
            [],
            **failed | {"run_meta": {"stderr": TRACEBACK}},
            run_compilation={"success": True, "stderr": "warning"},
        ),
        per_shape(42, [], **failed, run_compilation={"success": False, "stderr": "a.cu(3): error: no such name"}),
        per_shape(43, [case(error="mismatch found! custom implementation doesn't match", status="fail")], **failed),
    )
    skipped = {"status": "COMPILE_ERROR", "log": "Solution skipped after 3 failures", "performance": None}
    upstream.hub[FLASHINFER]["a.jsonl"] = given.json_lines(
        given.definition(), given.solution(author="gpt-5"), given.solution("base", "import torch\n", author="baseline"),
        given.trace(1, m=1), given.trace(2, 5.0, m=1, solution="base"),
        given.trace(3, m=2, status="RUNTIME_ERROR", log="an illegal memory access was encountered", performance=None),
        given.trace(4, m=3, **skipped), given.trace(5, m=4, **skipped),
    )  # fmt: skip
    rows = [
        given.liger_row(kernel_provider=name, median=ms, y_value_20=ms, y_value_80=ms, timestamp=at)
        for name, ms, at in (("torch", 3.0, "2025-03-24 15:31:10"), ("liger", 1.0, "2025-03-24 15:31:11"))
    ]
    upstream.files["liger/all_benchmark_data.csv"] = given.sheet(*rows).encode()
    upstream.add(given.submission(1, latency_ms=0.1), given.submission(9000, latency_ms=0.5))


@pytest.fixture(scope="module")
def home(built):
    return built(arrange, "kernelbot", "flashinfer", "liger", "sol", with_code=True)


def test_noise_is_pooled_over_the_runner_wide_for_few_repeats_and_never_0(home):
    (lead,) = home.rows("from leads where board = 'matmul_v2'")
    assert (lead["noise_basis"], lead["verdict"], round(lead["gap"], 4)) == ("runner", "within_noise", 0.0023)
    assert lead["noise_samples"] == 7 and 0.01 < lead["noise"] < 0.5
    assert "beyond the noise" in (answer := home.run("compare", "kernelbot:5", "kernelbot:1").out)
    assert "7 repeats on the runner" in answer
    unrepeated = home.tuples("select noise, verdict from leads where board in ('few', 'rms_norm')")
    assert unrepeated == [(0.05, "beyond_noise")] * 2


def test_code_across_gpus_gives_one_submissions_row(home):
    assert home.tuples("select submission_id, author, latency_ns from code_across_gpus order by 3") == [
        ("32", "user 32", 4e6), ("33", "user 33", 6e6),
    ]  # fmt: skip


def test_skipped_workloads_are_no_failures(home):
    assert home.tuples("select failed, skipped, failure_rate from failure_rates where board = 'gemm_n64'") == [
        (1, 2, 1 / 3)
    ]


def test_no_bound_is_below_what_a_launch_costs(home):
    (row,) = home.rows("from headroom where board = 'gemm_n64'")
    assert row["work_bound_ns"] < 10 and row["bound_ns"] == pytest.approx(2000)
    assert row["headroom"] == pytest.approx(row["latency_ns"] / 2000)


def test_where_nobody_competes_attempts_are_eligible_and_a_lead_is_no_news(home):
    unranked = "source in ('liger', 'flashinfer')"
    assert home.column(f"select distinct is_eligible from fact_attempts where {unranked} and status = 'passed'") == [
        True
    ]
    assert not home.rows(f"from standings where {unranked}") and not home.rows(f"from flags where {unranked}")
    assert home.column("select kind from records where source = 'liger' order by set_at") == [
        "first_run",
        "other_provider",
    ]
    assert home.mapping("select name, is_model from dim_authors where name in ('gpt-5', 'baseline', 'user 3')") == {
        "gpt-5": True, "baseline": False, "user 3": None,
    }  # fmt: skip


def test_flags_and_the_deadline_are_shown_with_the_results(home):
    late = home.run("leaderboard", "matmul_v2").out
    assert "(deadline 2026-05-21 20:00 UTC)" in late and "The leader is flagged after_deadline" in late
    assert [
        row["submission_id"] for row in home.run("leaderboard", "matmul_v2", "--at", "deadline", "-f", "json").json
    ] == ["7", "5"]
    assert "has no deadline" in home.run("leaderboard", "few", "--at", "deadline").err
    assert "Flagged beats_bound" in home.run("find", "kernel_1").out
    assert "A is flagged after_deadline" in home.run("compare", "kernelbot:600", "kernelbot:7").out
    assert "after_deadline" in home.run("changes", "--board", "matmul_v2", "--kind", "record").out


def test_changes_are_filtered_by_board_and_kind(home):
    found = home.run("changes", "--board", "FEW", "--board", "kernelbot:travel", "--kind", "record", "-f", "json").json
    assert {(row["board"], row["change"]) for row in found} == {("few", "record"), ("travel", "record")}
    assert (home.run("changes", "--kind", "news").code, home.run("changes", "--board", "none").code) == (2, 1)


def test_steps_tell_the_same_code_from_an_improvement_and_show_each_diff(home):
    found = home.run("steps", "matmul_v2", "User 1", "--format", "json").json
    assert [row["outcome"] for row in found] == ["first", "improved", "same_code", "improved", "improved", "improved"]
    assert (found[0]["diff"], found[2]["diff"]) == (None, "") and "-kernel = 'a'\n+kernel = 'b'" in found[1]["diff"]
    assert "Step 5: improved -42.7%" in home.run("steps", "matmul_v2", "user 1").out
    assert "Did you mean" in home.run("steps", "matmul_v2", "user").err


def test_show_tells_what_to_know_before_quoting(home):
    text = home.run("show", "submission/5").out
    for words in ("user 1 · matmul_v2 · H100", "Marked passed by the source", "comparability", "licence is unknown"):
        assert words in text
    assert "kwh show kernelbot:5 --source" in text and "partial cohort" not in text
    both = home.run("show", "submission/1")
    assert "kernelbot:1 and sol:1" in both.out and "\nkernelbot:1 ·" in both.out and "\nsol:1 ·" in both.out
    assert {row["source"] for row in home.run("show", "submission/1", "--format", "json").json} == {"kernelbot", "sol"}
    assert "kernelbot:1 or sol:1" in home.run("show", "submission/1", "--source").err


def test_a_cohort_with_a_gap_in_its_history_is_called_partial(kwh, upstream):
    upstream.page_size = 50
    upstream.add(*(given.submission(number) for number in range(1, 51)))
    assert "partial cohort" in kwh.refresh("sol").run("show", "sol:50").out


def test_cohorts_that_look_alike_are_told_apart(kwh, upstream):
    machines = [{"hardware": "NVIDIA B200", "libs": {"torch": version}} for version in ("2.8.0", "2.9.1")]
    traces = (given.trace(number, environment=machine) for number, machine in enumerate(machines))
    upstream.hub[FLASHINFER]["a.jsonl"] = given.json_lines(given.definition(), *traces)
    text = kwh.refresh("flashinfer").run("find", "gemm_n64").out
    assert "2.8.0" in text and "2.9.1" in text


def test_failures_keep_their_text_cut_short_with_a_cause(home):
    causes = home.mapping("select submission_id, cause from failures where source = 'kernelbot'")
    assert causes == {"41": "out_of_memory", "42": "compile_error", "43": "incorrect"}
    assert sorted(home.column("select cause from failures where source = 'flashinfer'")) == [
        "illegal_access",
        "skipped",
        "skipped",
    ]
    text = home.one("select error_text from failures where submission_id = '41'")
    assert len(text) == 2000 and text.startswith("Traceback") and text.endswith("out of memory")
    assert "Failure: compile error\n  | Compilation failed: a.cu(3)" in home.run("show", "kernelbot:42").out


def test_pairs_are_real_steps_and_related_boards_share_a_split(home):
    pairs = home.rows("from improvement_pairs order by before_ns")
    assert [(row["board"], row["before_ns"], row["after_ns"]) for row in pairs] == [
        ("matmul_v2", 3.49e6, 2e6), ("matmul_v2", 8e6, 4e6), ("matmul", 9e6, 6e6),
    ]  # fmt: skip
    assert {(row["board_group"], row["split"]) for row in pairs} == {("matmul", "train")}
    assert all("Reciprocity" in row["licence"] and row["duties"] for row in pairs)


def test_a_snapshot_with_code_is_a_training_set(home, tmp_path):
    snapshot = Path(export(home.home, tmp_path / "out", with_code=True))
    texts = {row["code_sha256"]: row["text"] for row in pq.read_table(snapshot / "source_code.parquet").to_pylist()}
    assert texts[home.one("select after_code_sha256 from improvement_pairs where after_ns = 2e6")] == code("d")["code"]
    problems = {row["board"]: row["reference"] for row in Kwh(snapshot).rows("from problems")}
    assert problems["matmul_v2"] == "a @ b" and "kernel_1" not in problems
    load = "import datasets, sys; print(datasets.load_dataset(sys.argv[1], 'improvement_pairs')['train'].num_rows)"
    offline = {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    assert int(subprocess.check_output([sys.executable, "-c", load, snapshot], env=os.environ | offline)) == 3


def test_serving_results_have_a_leaderboard(demo):
    model = demo.one("select min(model) from fact_serving_runs")
    found = demo.run("leaderboard", model, "--format", "json").json
    assert len(found) == demo.one("select count(*) from fact_serving_runs where model = ?", model)
    assert all(words in demo.run("leaderboard", "mlperf").out for words in (found[0]["entry_id"], found[0]["round"]))
    assert model in demo.run("leaderboard").out
