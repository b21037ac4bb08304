"""SOL-ExecBench's traps, through HTTP."""

import hashlib
import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.given import kernel, sol_entry, submission
from tests.upstream import Reply, json_reply
from warehouse.sources import SOURCES

REFERENCE_ROW = {"username": "SOL Bound", "latency_ms": 0.2, "sol_score": 1.0, "rank": None, "is_reference": True}


def odd_kernel():
    return kernel(
        2,
        tags=["L2", "model:Some", "Paged_Attention"],
        axes={"B_x": {"type": "var"}, "B1": {"type": "var"}, "a": {"type": "expr", "expression": "B1 * 2"}},
        inputs={"2Q": {"shape": ["B_x", "4"], "dtype": "float8_e4m3fn"}, "eps.x": {"shape": None, "dtype": "Odd Type"}},
        workloads=[{"axes": {"B1": 2, "B_x": 1, "a": 4}, "baseline_latency_ms": 1.0, "sol_ms": 6e-08}] * 2,
    )


@pytest.fixture(scope="module")
def sol(built):
    def arrange(upstream):
        upstream.kernels |= {2: odd_kernel(), 3: kernel(3, inputs=None), 4: kernel(4, sol_is_dummy=True, tags=["x"])}
        no_numbers = {"latency_ms": None, "sol_score": None, "is_correct": None}
        upstream.add(
            submission(1, 0.0161225, finished_at="2026-05-01T01:00:30.999999"),
            submission(2, 0.5, is_correct=False),
            submission(3, status="PENDING_RESULT", **no_numbers),
            submission(4, status="QUEUED", finished_at=None, **no_numbers),
            submission(5, status="SYSTEM_ERROR", **no_numbers),
            submission(
                6, 0.001, is_disqualified=True, disqualification_reason="cached", disqualification_source="review"
            ),
            submission(7, 0.3, evaluation_stack_version="v1.0"),
            submission(8, 0.3, evaluation_stack_version="v2.0"),
            submission(9, 0.7, username="user 10"),
            submission(10, 0.8),
            submission(11, "fast"),
            submission(12, user_id=None),
            submission(13, 0.9, kernel_id=3),
            submission(14, 0.9, kernel_id=4),
        )
        upstream.sol_boards[1, "v1.1"] = [
            REFERENCE_ROW,
            sol_entry(500, 0.7, user=9, sol_score=0.999, submitted_at="2026-01-01T00:00:00"),
            sol_entry(501, 0.6, user=10, rank=2),
        ]
        upstream.sol_boards[2, "v1.1"] = [sol_entry(501, 0.6, user=10)]
        upstream.sol_boards[2, "v2.0"] = [sol_entry(502, 0.4)]

    return built(arrange, "sol")


def run(sol, number):
    (row,) = sol.rows("from results where run_key = ?", f"sol:{number}")
    return row


def test_every_page_is_read_however_small_the_server_makes_them(sol):
    assert sol.one("select rows_read from load_report where input = 'submissions/1'") == 12


def test_only_correct_finished_undisqualified_results_are_ranked(sol):
    reasons = sol.mapping("select submission_id, ineligible_reason from results where submission_id::int <= 6")
    assert reasons == {"1": None, "2": "STATUS_INCORRECT", "5": "STATUS_SYSTEM_ERROR", "6": "DISQUALIFIED"}
    assert run(sol, 1)["rank"] == 1
    assert sol.one("select disqualification_reason from fact_attempts where submission_id = '6'") == "review: cached"


def test_an_unfinished_submission_is_an_attempt_and_no_run(sol):
    unfinished = "select submission_id, status from fact_attempts anti join fact_runs using (attempt_key)"
    assert sol.mapping(unfinished) == {"3": "pending_result", "4": "queued"}


def test_stacks_are_not_comparable_and_every_seen_stack_gets_its_board_asked_for(sol):
    assert len({run(sol, number)["comparison_key"] for number in (1, 7, 8)}) == 3
    assert sol.one("select division from results where submission_id = '502'") == "B200 v2.0"


def test_times_are_utc_cut_to_milliseconds_and_half_nanoseconds_round_up(sol):
    assert run(sol, 1)["observed_at"] == datetime(2026, 5, 1, 1, 0, 30, 999_000, UTC)
    assert run(sol, 1)["latency_ns"] == 16_123


def test_the_manifest_says_mean_and_the_column_says_geomean(sol):
    manifest = json.loads(sol.one("select manifest from run_manifests where run_key = 'sol:1'"))
    assert manifest["spec"]["timing"]["primaryStatistic"] == "mean"
    assert sol.one("select statistic from fact_measurements where run_key = 'sol:1'") == "geomean"


def test_reference_rows_are_not_results(sol):
    assert sol.column("select author from fact_attempts where author like 'SOL%'") == []


def test_a_board_row_is_the_listed_submission_with_its_user_and_latency(sol):
    assert sol.column("select submission_id from results where author_key = 'sol:user/9'") == ["9"]
    assert sol.one("select sol_score from standings where author_key = 'sol:user/9'") == 0.999
    assert run(sol, 9)["sol_score"] == submission(9, 0.7)["sol_score"]


def test_a_board_id_that_repeats_across_kernels_gives_a_run_on_each(sol):
    assert sorted(sol.column("select board from results where submission_id = '501'")) == ["kernel_1", "kernel_2"]


def test_users_with_one_name_stay_apart(sol):
    keys = sol.column("select author_key from standings where board = 'kernel_1' and author = 'user 10' order by rank")
    assert keys == ["sol:user/9", "sol:user/10"]


def test_standings_go_by_score_and_ranks_by_latency(sol):
    assert (
        sol.one("select submission_id from standings where board = 'kernel_1' and division = 'B200 v1.1' and rank = 1")
        == "9"
    )
    assert run(sol, 9)["rank"] == 3


def test_the_kernels_own_baseline_field_is_the_bound_and_beating_it_changes_no_rank(sol):
    (bounds,) = sol.tuples(
        "select bound_ns, baseline_ns from cohort_bounds where comparison_key = ?", run(sol, 1)["comparison_key"]
    )
    assert bounds == pytest.approx((0.2e6, 4e6))
    assert sol.one("select explanation from flags where run_key = 'sol:1' and flag = 'beats_bound'") == (
        "16.12 µs is below the published bound of 200 µs."
    )
    assert sol.one("select bound_ns from headroom where board = 'kernel_4'") is None


def test_repeated_cases_keep_their_positions_and_tiny_bounds(sol):
    cases = "select case_position, bound_ns from workload_cases where (axes ->> 'b1') = '2' order by 1"
    assert sol.tuples(cases) == [(0, pytest.approx(0.06)), (1, pytest.approx(0.06))]


def test_names_dtypes_and_case_ids_follow_kernelindex(sol):
    spec = json.loads(sol.one("select manifest from dim_operations where operation = 'kernel_2'"))["spec"]
    assert spec["family"] == "paged-attention"
    assert spec["axes"]["a"] == {"role": "derived", "type": "integer", "expression": "b1 * 2"}
    assert spec["inputs"] == [
        {"name": "x_2q", "tensor": {"dtype": "fp8_e4m3", "shape": ["b_x", 4]}},
        {"name": "eps_x", "scalar": {"dtype": "odd_type"}},
    ]
    assert "reference" not in spec
    case_id = hashlib.sha256(b'{"a":4,"B_x":1,"B1":2}').hexdigest()[:12]
    assert sol.column("select distinct case_id from workload_cases where (axes ->> 'b1') = '2'") == [case_id]


def test_malformed_rows_are_rejected_with_their_place(sol):
    assert sol.tuples("select locator, reason, detail from rejected_rows order by all") == [
        ("kernels/3", "MISSING_FIELD", "inputs is missing"),
        ("submissions/1, page 1, item 1", "MISSING_FIELD", "user_id is missing"),
        ("submissions/1, page 1, item 2", "MALFORMED_FIELD", "latency_ms cannot be read: fast"),
        ("submissions/3, page 1, item 1", "UNKNOWN_KERNEL", "no sound definition of its kernel was landed"),
    ]


def test_the_reference_code_stays_in_raw(sol):
    assert (
        sol.one(
            f"select count(*) from '{sol.loads('sol')[0]}/documents.parquet' where decode(body) like '%SECRET_REF%'"
        )
        == 4
    )
    assert "SECRET_REF" not in str(sol.contents())


def test_rows_that_shift_while_paging_are_neither_repeated_nor_missed(upstream, kwh):
    upstream.add(*map(submission, range(1, 8)))
    changes = [lambda rows: rows.insert(0, submission(8)), lambda rows: rows.pop(0)]

    def shift(request):
        if request.query.get("offset") == "3" and changes:
            changes.pop(0)(upstream.submissions[1])

    upstream.intercept = shift
    assert sorted(kwh.refresh("sol").column("select submission_id::int from results")) == list(range(1, 8))
    assert kwh.refresh("sol").column("select run_key from results where not is_eligible") == []


def test_a_listing_that_ends_early_adds_rows_and_withdraws_none(upstream, kwh):
    upstream.add(submission(1), submission(2))
    kwh.land("sol")

    def truncated(request):
        if request.path == "/sol/submissions":
            return json_reply({"data": {"submissions": [submission(3)] * (request.query["offset"] == "0"), "total": 3}})
        return None

    upstream.intercept = truncated
    assert "ended before its total" in kwh.ingest("sol").problems[0]
    assert kwh.build().one("select count(*) from results where is_eligible") == 3


@pytest.mark.parametrize("status", [401, 403])
def test_listings_that_need_a_token_keep_their_rows_and_the_boards_go_on(upstream, kwh, status):
    upstream.add(submission(1))
    kwh.land("sol")
    upstream.intercept = lambda request: Reply(status) if request.path == "/sol/submissions" else None
    upstream.sol_boards[1, "v1.1"] = [sol_entry(2, 0.5)]
    outcome = kwh.ingest("sol")
    assert outcome.ok and f"HTTP {status}" in outcome.problems[0]
    assert kwh.build().one("select count(*) from results where is_eligible") == 2
    assert kwh.one("select input from load_report where state = 'not_read'") == "submissions/1"


def test_an_old_submission_that_turns_public_and_a_revised_bound_are_picked_up(upstream, kwh):
    upstream.add(submission(9))
    kwh.land("sol")
    upstream.submissions[1].append(submission(1))
    upstream.kernels[1]["baseline_latency_ms"] = 0.1
    assert kwh.refresh("sol").one("select count(*) from results") == 2
    assert kwh.one("select bound_ns from headroom") == 0.1e6


def test_a_board_row_that_its_author_improved_on_is_not_withdrawn(upstream, kwh):
    upstream.sol_boards[1, "v1.1"] = [sol_entry(1, 1.0), sol_entry(2, 2.0, rank=2), sol_entry(3, 3.0, rank=3)]
    kwh.land("sol")
    upstream.sol_boards[1, "v1.1"] = [sol_entry(4, 0.5, user=1), sol_entry(3, 3.0, rank=2)]
    upstream.add(submission(30, 3.0, user=3))
    reasons = kwh.refresh("sol").mapping("select run_key, ineligible_reason from results")
    # The listed submission keeps the key that it first had as a board row.
    assert {key.rpartition("/")[2]: reason for key, reason in reasons.items()} == {
        "1": None,
        "2": "WITHDRAWN",
        "3": None,
        "4": None,
    }
    published = "select submission_id, rank, is_current from fact_published_standings order by all"
    assert kwh.tuples(published) == [("1", 1, False), ("2", 2, False), ("3", 2, True), ("3", 3, False), ("4", 1, True)]


def test_requests_name_the_project_and_are_paced(upstream, kwh, monkeypatch):
    monkeypatch.setenv("KWH_REQUEST_INTERVAL", "0.05")
    times = []
    upstream.intercept = lambda request: times.append(datetime.now().timestamp())
    kwh.land("sol")
    assert all(request.headers["User-Agent"].startswith("kernel-warehouse/") for request in upstream.requests)
    assert times[-1] - times[0] >= 0.05 * (len(times) - 1) > 0


def test_the_public_address_is_fetched_at_most_daily(upstream, kwh, monkeypatch):
    monkeypatch.setitem(SOURCES, "sol", replace(SOURCES["sol"], address=f"{upstream.url}/sol"))
    upstream.intercept = lambda request: Reply(400)
    assert kwh.ingest("sol", scheduled=True).state == "failed"
    upstream.intercept = lambda request: None
    assert kwh.ingest("sol", scheduled=True).state == "skipped"
    assert kwh.ingest("sol").state == "landed"
    upstream.requests.clear()
    assert kwh.ingest("sol").state == "skipped"
    assert upstream.requests == []


def test_the_daily_limit_holds_for_the_public_address_with_a_query(upstream, kwh, monkeypatch):
    monkeypatch.setitem(SOURCES, "sol", replace(SOURCES["sol"], address=f"{upstream.url}/sol"))
    monkeypatch.setenv("KWH_SOL_URL", f"{upstream.url}/sol/?key=made-up")
    assert [kwh.ingest("sol").state for _ in range(2)] == ["landed", "skipped"]
