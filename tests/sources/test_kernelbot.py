"""The KernelBot dataset's traps, through the Hub's protocol."""

import base64
import hashlib
import io
import json
import random
from datetime import UTC, datetime, timedelta, timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.given import UNSCORED, case, flat, parquet, per_shape
from tests.upstream import Reply
from warehouse import pipeline

CODE = b"import triton\nprint('\xc3\xa9')\n"


def older_export():
    row = per_shape(30, code="text code", submission_time=datetime(2025, 5, 1, 2, tzinfo=timezone(timedelta(hours=2))))
    table = pq.read_table(io.BytesIO(parquet(row)))
    table = table.drop_columns("run_system_info").append_column("run_system_info", pa.nulls(1))
    file = io.BytesIO()
    pq.write_table(table.append_column("run_meta", pa.array([{"stdout": None}])), file)
    return file.getvalue()


@pytest.fixture(scope="module")
def bot(built):
    def arrange(upstream):
        no_run = dict.fromkeys(("run_id", "run_mode", "run_score", "run_passed", "run_result", "run_system_info"))
        words = case(spec="Size: 4; causal: True; dist: normal; ms: [128, 384]")
        shaped = parquet(
            per_shape(1, [case(), case(m=2048, best=None, worst=None)], code=CODE),
            per_shape(1, [case(50_100.0)], run_id=2001, code=CODE, run_meta={"stdout": "log"}),
            per_shape(2, [case(m=2048), case()], user=1, code=b"\\x" + CODE.hex().encode()),
            per_shape(3, [case(10_000.0)], run_mode="benchmark", run_score=None),
            per_shape(4, [], run_mode="profile.3", run_score=None),
            per_shape(5, **no_run),
            per_shape(6, [case(), case(None, status="fail", error="wrong")], run_passed=False, run_score=None),
            per_shape(7, [words, case()]),
            per_shape(8, leaderboard_id=563, run_system_info={"gpu": "AMD Instinct MI300X VF", "device_count": 8}),
            per_shape(9, [case("soon"), case(m=4096)]),
            per_shape(10, submission_time=None),
            per_shape(11, leaderboard_id=564, run_system_info={"gpu": "AMD Radeon Graphics"}),
            per_shape(11, [], leaderboard_id=564, run_id=2011, run_mode="test", run_score=None, run_passed=False,
                      run_system_info=None),
        )  # fmt: skip
        scores = parquet(
            flat(101, user="123456789012345678901", user_name="", status="active", code=CODE.decode(), extra=1),
            flat(101, 2e-3, user="123456789012345678901", user_name="", runner="B200", code=CODE.decode()),
            flat(102, status="failed", **UNSCORED),
            flat(103, 1e-4, status="hacked"),
            flat(104, 4.6e-25),
            flat(105, runner="NVIDIA", code="\\x" + CODE.hex()),
            flat(106, runner="Z9000"),
            flat(107, leaderboard_id=9, problem_name="brand_new", submission_time=datetime(2026, 7, 1, tzinfo=UTC)),
            flat(108, leaderboard_id=595, problem_name="nvfp4_gemv"),
            flat(109, submission_time=datetime(2025, 8, 1, tzinfo=UTC), runner="L4"),
            flat(110, -1.0),
            flat(108, 5.0, leaderboard_id=595, problem_name="nvfp4_gemv"),
            flat(111, leaderboard_id=598, problem_name="nvfp4_dual_gemm"),
            flat(112, 2e-3, leaderboard_id=697, problem_name="modal_nvfp4_dual_gemm"),
            flat(113, None, status="failed", passed=False),
            flat(114, runner="MI250"),
            flat(115, runner="MI300x8"),
            flat(116, runner="L4x4"),
        )
        boards = parquet(
            {"id": 9, "name": "brand_new", "deadline": datetime(2026, 6, 30, tzinfo=UTC)},
            {"id": 564, "name": "eight", "gpu_types": ["MI300x8"]},
        )
        subset = parquet(per_shape(99))
        upstream.dataset.update({
            "submissions.parquet": shaped, "any name.parquet": scores, "old.parquet": older_export(),
            "README.md": b"Hello",
            "leaderboards.parquet": boards, "successful_submissions.parquet": subset,
            "deduplicated_submissions.parquet": subset,
        })  # fmt: skip

    return built(arrange, "kernelbot", with_code=True)


def runs(bot, submission):
    return bot.rows("from results where submission_id = ? order by run_key", str(submission))


def spec(bot, dimension, run):
    query = f"select manifest from dim_{dimension}s where {dimension}_digest = ?"
    return json.loads(bot.one(query, run[f"{dimension}_digest"]))["spec"]


def test_a_layout_is_told_by_its_columns_and_subsets_are_skipped(bot):
    assert runs(bot, 101) and runs(bot, 30)
    assert runs(bot, 99) == []


def test_the_secret_and_the_public_run_are_both_kept(bot):
    assert [run["run_key"] for run in runs(bot, 1)] == [
        "kernelbot:1/run/1001/0",
        "kernelbot:1/run/1001/1",
        "kernelbot:1/run/2001/0",
    ]


def test_a_case_is_known_by_its_axes_and_not_its_index(bot):
    first, second = runs(bot, 1)[:2]
    assert [run["comparison_key"] for run in runs(bot, 2)] == [second["comparison_key"], first["comparison_key"]]
    assert spec(bot, "workload", first)["tensors"]["b_scale"] == {"dtype": "fp32", "shape": [4, 2]}
    assert bot.mapping("select axis, value from workload_axes where workload_digest = ?", first["workload_digest"]) == {
        "m": 1024, "n": 512, "k": 256, "seed": 1,
    }  # fmt: skip


def test_a_case_gives_the_measurements_that_it_has(bot):
    query = "select statistic, value from fact_measurements where run_key = ?"
    assert bot.mapping(query, "kernelbot:1/run/1001/0") == {"mean": 50_001, "std": 400.25, "min": 49_000, "max": 52_000}
    assert bot.mapping(query, "kernelbot:1/run/1001/1") == {"mean": 50_001, "std": 400.25}


def test_benchmark_mode_never_meets_ranked_runs(bot):
    (unranked,) = runs(bot, 3)
    assert unranked["workload_digest"] == runs(bot, 1)[0]["workload_digest"]
    assert (unranked["rank"], unranked["cohort_size"], runs(bot, 1)[0]["rank"]) == (1, 1, 1)
    assert bot.column("select rank from standings where submission_id = '3'") == []


def test_rows_without_timings_are_attempts(bot):
    attempts = "select submission_id, status from fact_attempts anti join fact_runs using (attempt_key)"
    assert bot.mapping(attempts) == {"4": "passed", "5": "unscored", "11": "failed", "102": "unscored", "113": "failed"}
    assert [run["ineligible_reason"] for run in runs(bot, 6)] == ["STATUS_FAILED"]


def test_a_case_that_does_not_fit_its_board_loads_uncurated_with_its_axes_as_they_are(bot):
    odd, usual = runs(bot, 7)
    assert (odd["is_curated"], usual["is_curated"]) == (False, True)
    assert spec(bot, "workload", odd)["axes"] == {"size": 4, "causal": "True", "dist": "normal", "ms": "[128, 384]"}
    assert bot.column("select flag from flags where flag = 'operation_mismatch'") == []


def test_boards_load_without_being_curated_or_named(bot):
    assert [(run["board"], run["is_curated"]) for run in runs(bot, 107) + runs(bot, 8)] == [
        ("brand_new", False),
        ("leaderboard-563", False),
    ]


def test_eight_gpus_are_another_environment(bot):
    (run,) = runs(bot, 8)
    assert spec(bot, "environment", run)["hardware"] == {
        "vendor": "amd", "product": "AMD Instinct MI300X VF", "architecture": "gfx942", "count": 8,
    }  # fmt: skip
    assert run["division"] == "MI300x8"


def test_a_board_with_one_runner_tells_the_division_of_a_row_that_does_not(bot):
    assert bot.column("select division from fact_attempts where board = 'eight'") == ["MI300x8"] * 2


def test_a_runner_gives_its_gpu_and_their_count(bot):
    query = "select runner, gpu_architecture, gpu_count from dim_environments where runner similar to 'MI.*|L4x4'"
    assert sorted(bot.tuples(query)) == [("L4x4", "sm_89", 4), ("MI250", "gfx90a", 1), ("MI300x8", "gfx942", 8)]


def test_only_per_shape_boards_have_a_failure_rate(bot):
    rates = bot.mapping("select board, failure_rate from failure_rates")
    assert (rates["matmul_v2"], rates["eight"]) == (None, 0.5)


def test_a_score_is_flagged_if_another_run_of_its_submission_failed(bot):
    assert bot.column("select run_key from flags where flag = 'failed_sibling'") == ["kernelbot:11/run/1011/0"]
    assert bot.column("select submission_id from standings where board = 'eight'") == ["11"]


def test_per_shape_boards_that_the_site_does_not_show_have_a_caveat(bot):
    caveats = bot.tuples("select distinct board, caveat from board_caveats order by 1")
    assert caveats == [(board, "secret_runs") for board in ("amd-fp8-mm", "eight", "leaderboard-563")]


def test_an_older_export_with_zoned_times_and_null_structs_loads(bot):
    (run,) = runs(bot, 30)
    assert (run["observed_at"], run["gpu"]) == (datetime(2025, 5, 1, tzinfo=UTC), "unknown")
    assert run["code_sha256"] == hashlib.sha256(b"text code").hexdigest()


def test_code_is_stored_once_by_its_real_bytes_and_hashed_as_kernelindex_does(bot):
    real = hashlib.sha256(CODE).hexdigest()
    assert {runs(bot, number)[0]["code_sha256"] for number in (1, 2, 101, 105)} == {real}
    assert bot.tuples("select size_bytes, line_count from source_files where code_sha256 = ?", real) == [(len(CODE), 2)]
    assert bot.one(f"select count(*) from '{bot.path}/raw/kernelbot/*/code-*.parquet' where code_sha256 = ?", real) == 1
    for number, hashed in ((1, base64.b64encode(CODE)), (101, CODE)):
        assert spec(bot, "implementation", runs(bot, number)[0])["source"] == {
            "contentDigest": f"sha256:{hashlib.sha256(hashed).hexdigest()}",
            "fileName": "submission.py", "sizeBytes": len(hashed),
        }  # fmt: skip


def test_code_and_a_log_make_a_run_reproducible(bot):
    assert [run["evidence"] for run in runs(bot, 1)] == ["reported", "reported", "reproducible"]


def test_the_score_is_trusted_over_the_status_except_for_hacked(bot):
    reasons = {number: runs(bot, number)[0]["ineligible_reason"] for number in (101, 103, 104)}
    assert reasons == {101: None, 103: "DISQUALIFIED", 104: "IMPLAUSIBLE"}
    assert bot.column("select submission_id from standings where board = 'matmul_v2' and division = 'H100'") == ["101"]


def test_long_user_ids_survive_and_an_empty_name_falls_back_on_the_id(bot):
    assert {(run["author_key"], run["author"]) for run in runs(bot, 101)} == {
        ("kernelbot:user/123456789012345678901", "user 123456789012345678901")
    }


def test_fleets_are_separate_environments_and_an_unknown_one_loads(bot):
    modal, fleet, unknown = runs(bot, 101)[0], runs(bot, 105)[0], runs(bot, 106)[0]
    assert modal["gpu"] == fleet["gpu"] == "NVIDIA B200"
    assert modal["comparison_key"] != fleet["comparison_key"]
    assert (unknown["gpu"], unknown["gpu_architecture"], unknown["rank"]) == ("Z9000", "unknown", 1)


def test_the_columns_tell_the_real_statistic_and_timer(bot):
    early, late, geometric = runs(bot, 109)[0], runs(bot, 105)[0], runs(bot, 108)[0]
    assert (early["timer"], late["timer"]) == ("wall_clock", "cuda_events")
    assert (late["statistic"], geometric["statistic"]) == ("last_case", "geomean")
    assert spec(bot, "protocol", late)["measurement"] == {"timer": "wall_clock", "primaryStatistic": "unspecified"}


def test_late_rows_and_rows_from_an_earlier_harness_are_flagged_and_still_ranked(bot):
    flags = "select submission_id, flag from flags where flag in ('after_deadline', 'earlier_harness')"
    assert bot.mapping(flags) == {"107": "after_deadline", "109": "earlier_harness"}
    assert runs(bot, 107)[0]["rank"] == runs(bot, 109)[0]["rank"] == 1


def test_two_boards_can_share_a_cohort(bot):
    assert [(run["rank"], run["cohort_size"]) for run in runs(bot, 111) + runs(bot, 112)] == [(1, 2), (2, 2)]


def test_bad_rows_are_rejected_and_a_bad_case_spares_the_others(bot):
    assert bot.mapping("select locator, reason from rejected_rows") == {
        "submissions.parquet, row 10": "PARTLY_MALFORMED",
        "submissions.parquet, row 11": "MISSING_FIELD",
        "any name.parquet, row 11": "MALFORMED_FIELD",
        "any name.parquet, row 12": "DUPLICATE",
    }
    assert [run["run_key"] for run in runs(bot, 9)] == ["kernelbot:9/run/1009/1"]
    assert bot.tuples(
        "select rows_read, rows_kept, rows_rejected from load_report where input = 'any name.parquet'"
    ) == [(18, 16, 2)]


def test_the_code_is_not_fetched_unless_it_is_asked_for(upstream, kwh):
    chance = random.Random(0)
    rows = [flat(number, code=chance.randbytes(20_000).hex()) for number in range(100)]
    file = upstream.dataset["a.parquet"] = parquet(*rows, row_group_size=25)
    kwh.land("kernelbot")
    assert sum(request.sent for request in upstream.requests) < 0.02 * len(file)
    assert len(upstream.requests) <= 10


def test_landing_code_later_changes_digests_and_no_key_and_the_code_stays(upstream, kwh):
    upstream.dataset["a.parquet"] = parquet(flat(1))
    query = "select run_key, run_digest, code_sha256 from results where submission_id = '1'"
    (before,) = kwh.refresh("kernelbot").tuples(query)
    (after,) = kwh.refresh("kernelbot", with_code=True).tuples(query)
    assert (before[0], before[2]) == (after[0], None)
    assert before[1] != after[1]
    assert kwh.ingest("kernelbot", with_code=True).state == "unchanged"
    upstream.dataset["a.parquet"] = parquet(flat(1), flat(2))
    assert kwh.refresh("kernelbot").tuples(query) == [after]


def test_redrawn_user_ids_create_no_duplicates_and_a_removed_submission_is_withdrawn(upstream, kwh):
    upstream.dataset["submissions.parquet"] = parquet(per_shape(1, user=7), per_shape(2, user=7), per_shape(3, user=8))
    kwh.land("kernelbot")
    upstream.dataset["submissions.parquet"] = parquet(per_shape(2, user=8), per_shape(3, user=7), per_shape(4, user=8))
    later = kwh.refresh("kernelbot")
    assert later.tuples("select submission_id, author, ineligible_reason from results order by 1") == [
        ("1", "submitter 1", "WITHDRAWN"), ("2", "submitter 1", None),
        ("3", "submitter 3", None), ("4", "submitter 1", None),
    ]  # fmt: skip


def test_a_submission_that_turns_hacked_and_loses_its_score_is_disqualified(upstream, kwh):
    upstream.dataset["a.parquet"] = parquet(flat(1), flat(2))
    kwh.land("kernelbot")
    upstream.dataset["a.parquet"] = parquet(flat(1, status="hacked", **UNSCORED), flat(2))
    assert kwh.refresh("kernelbot").mapping("select submission_id, ineligible_reason from results") == {
        "1": "DISQUALIFIED",
        "2": None,
    }


def test_a_row_whose_score_runner_or_run_id_turns_malformed_keeps_its_last_values(upstream, kwh):
    for score, runner, run_id in ((1e-3, "H100", "7"), (-1.0, None, "seven")):
        upstream.dataset["a.parquet"] = parquet(flat(1, score), flat(2, runner=runner), flat(3))
        upstream.dataset["submissions.parquet"] = parquet(per_shape(4, run_id=run_id), per_shape(5, run_id="8"))
        kwh.land("kernelbot", accept_shrink=True)
    assert kwh.build().column("select ineligible_reason from results") == [None] * 5
    assert kwh.one("select count(*) from rejected_rows") == 3


def test_a_score_in_an_unknown_mode_is_a_run_of_its_own_and_the_mode_is_mentioned(upstream, kwh):
    upstream.dataset["a.parquet"] = parquet(flat(1), flat(2, 1e-4, mode="ranked"), flat(3, 1e-4, mode=None))
    upstream.dataset["submissions.parquet"] = parquet(per_shape(4, run_mode="private"))
    (warning,) = pipeline.build(kwh.land("kernelbot").home).problems
    assert "'ranked'" in warning and "'private'" in warning
    assert kwh.column("select cohort_size from results") == [1] * 4
    assert kwh.column("select submission_id from standings") == ["1"]


def test_an_interrupted_download_of_code_does_not_fetch_finished_files_again(upstream, kwh):
    upstream.dataset.update(
        {"a.parquet": parquet(flat(1, code="a" * 9)), "b.parquet": parquet(flat(2), flat(3, code="a" * 9))}
    )
    kwh.path.mkdir()
    kwh.home.path.joinpath("kwh.toml").write_text("with_code = true")
    upstream.intercept = lambda request: Reply(503) if request.path.endswith("b.parquet") else None
    assert kwh.ingest("kernelbot").state == "failed"
    assert kwh.loads("kernelbot") == []
    first_try = len([path for path in upstream.paths("/cdn/") if path.endswith("a.parquet")])
    upstream.intercept = lambda request: None
    upstream.requests.clear()
    assert kwh.refresh("kernelbot").one("select count(code_sha256) from results") == 3
    assert first_try > 0
    assert upstream.paths("a.parquet") == []
    assert kwh.one(f"select count(*) from '{kwh.path}/raw/kernelbot/*/code-*.parquet'") == 2


def test_one_revision_is_read_even_if_the_dataset_moves(upstream, kwh):
    upstream.dataset.update({"a.parquet": parquet(flat(1)), "b.parquet": parquet(flat(2))})

    def move(request):
        if request.path.endswith("b.parquet"):
            upstream.dataset["b.parquet"] = parquet(flat(3))

    upstream.intercept = move
    assert kwh.ingest("kernelbot").state == "failed"
    assert len({path.split("/")[5] for path in upstream.paths("/resolve/")}) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            parquet({name: value for name, value in flat(1).items() if name != "score"}),
            'a.parquet has no column "score".',
        ),
        (parquet(flat(1))[:-20], "a.parquet is not readable Parquet"),
        (b"PAR1" + b"\xff" * 60 + parquet(flat(1))[64:], "a.parquet is not readable Parquet"),
        (b"", "a.parquet is not readable Parquet"),
        (parquet(per_shape(1, run_result="{}")), "not a struct"),
    ],
    ids=["missing column", "cut short", "damaged page", "empty", "wrong type"],
)
def test_a_broken_file_fails_the_source_by_name(upstream, kwh, tmp_path, content, message):
    upstream.dataset["a.parquet"] = content
    (tmp_path / "a.parquet").write_bytes(content)
    for address in (None, tmp_path):
        outcome = kwh.ingest("kernelbot", address)
        assert (outcome.state, kwh.loads("kernelbot")) == ("failed", [])
        assert message in outcome.message


def test_a_new_column_is_kept_in_raw_and_mentioned_once(upstream, kwh):
    upstream.dataset["a.parquet"] = parquet(flat(1, watts=700))
    assert "flat.watts" in kwh.ingest("kernelbot").problems[0]
    assert pq.read_table(next(kwh.loads("kernelbot")[0].glob("table-*")))["watts"].to_pylist() == [700]
    upstream.dataset["a.parquet"] = parquet(flat(1, watts=700), flat(2))
    assert kwh.ingest("kernelbot").problems == []
