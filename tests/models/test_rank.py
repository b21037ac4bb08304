"""`kwh rank`, on the demo's boards."""

import json
import statistics

import pytest

from warehouse.contests.board_cases import kernelbot_cases
from warehouse.contests.rank import workload_score


def cases_of(demo, board):
    query = """
        select distinct on (case_position, axes) axes, baseline_ns, bound_ns
        from dim_cohorts join workload_cases using (workload_digest) where operation = ? order by case_position, axes
    """
    return [case | {"axes": json.loads(case["axes"])} for case in demo.rows(query, board)]


def eval_log(path, cases, times):
    specs = ("; ".join(f"{name}: {size}" for name, size in case["axes"].items()) for case in cases)
    lines = (
        f"benchmark.{n}.spec: {spec}\nbenchmark.{n}.mean: {time}"
        for n, (spec, time) in enumerate(zip(specs, times, strict=False))
    )
    path.write_text("\n".join(lines))
    return path


def test_a_workload_scores_a_half_at_its_baseline_and_at_most_one():
    assert workload_score(6048, 10400, 2000) == pytest.approx(0.674807, abs=1e-6)
    assert [workload_score(time, 10, 2) for time in (10, 2, 1)] == [0.5, 1, 1]
    assert [workload_score(time, 2, 3) for time in (3, 4)] == [1, 0]


def test_traces_are_scored_by_the_boards_rule_and_placed(demo, tmp_path):
    board, gpu = demo.tuples(
        "select board, gpu from results where source = 'sol' and author like 'made-up%' order by 1"
    )[0]
    cases = cases_of(demo, board)

    def ranked(count, *options):
        traces = [
            {
                "definition": board,
                "workload": {"axes": case["axes"], "tolerance": {}},
                "evaluation": {
                    "status": "PASSED",
                    "environment": {"hardware": gpu},
                    "performance": {"latency_ms": case["baseline_ns"] / 1e6},
                },
            }
            for case in cases[:count]
        ]
        (tmp_path / "traces.json").write_text(json.dumps(traces))
        return demo.run("rank", tmp_path / "traces.json", *options)

    row = ranked(len(cases), "--format", "json").json[0]
    scores = demo.column("select sol_score from standings where board = ? and division = ?", board, row["division"])
    assert row["sol_score"] == pytest.approx(0.5)
    assert row["latency_ns"] == pytest.approx(statistics.geometric_mean(case["baseline_ns"] for case in cases))
    assert (row["rank"], row["of"]) == (1 + sum(score >= 0.5 for score in scores), len(scores) + 1)
    assert all(
        words in ranked(len(cases)).out for words in ("> yours", "This is an estimate", "Our copy", "cost it most")
    )
    assert "no rank, since it ran on A100" in ranked(len(cases), "--gpu", "A100").out
    short = ranked(1, "--format", "json").json[0]
    assert short["rank"] is None and [case["status"] for case in short["cases"]][:2] == ["passed", "missing"]


def test_an_eval_log_finds_its_board_by_its_cases(demo, tmp_path):
    cases = cases_of(demo, "matmul_v2")
    log = eval_log(tmp_path / "eval.log", cases, [1e9] * (len(cases) - 1) + [1000])
    found = demo.run("rank", log, "--format", "json").json
    assert {(row["board"], row["latency_ns"], row["rank"]) for row in found} == {
        ("matmul_v2", 1000, 1)
    }  # The last case scores.
    assert "lacks" in demo.run("rank", eval_log(log, cases, [5])).out
    assert "--board" in demo.run("rank", eval_log(log, [{"axes": {"zz": 1}}], [5])).err
    assert "Did you mean matmul_v2" in demo.run("rank", log, "--board", "matmul_v").err


def test_a_board_that_scores_its_last_case_needs_no_other_and_a_failed_check_gets_no_rank(demo, tmp_path):
    log = eval_log(tmp_path / "eval.log", cases_of(demo, "matmul_v2")[-1:], [1000])
    assert {(row["board"], row["rank"]) for row in demo.run("rank", log, "--format", "json").json} == {("matmul_v2", 1)}
    log.write_text(log.read_text() + "\ncheck: fail\n")
    assert "no rank, since its check failed" in demo.run("rank", log).out


def test_a_run_whose_secret_test_failed_gets_no_rank(demo, tmp_path):
    public = {"mode": "leaderboard", "passed": True, "runner": "B200", "score": 1e-5, "secret": False}
    runs = [public, public | {"passed": False, "secret": True, "score": None}]
    (tmp_path / "out.txt").write_text(json.dumps({"leaderboard": "matmul_v2", "runs": runs}))
    (row,) = demo.run("rank", tmp_path / "out.txt", "--format", "json").json
    assert (row["rank"], row["why_no_rank"]) == (None, "its secret run failed")


@pytest.mark.parametrize("board", ["trimul", "nvfp4_group_gemm", "amd-mixture-of-experts"])
def test_specs_with_lists_words_or_a_dropped_shape_find_their_board(demo, tmp_path, board):
    log = eval_log(tmp_path / "eval.log", kernelbot_cases()[board], [5] * 9)
    log.write_text(log.read_text().replace("[", "(").replace("]", ")"))
    done = demo.run("rank", log)
    assert f"{board} on" in done.out or f"These are cases of {board}," in done.err
