"""MLPerf's serving results."""

import json

import pytest

from tests.given import mlperf_row
from warehouse import pipeline

FILE = "mlperf/summary_results.json"


@pytest.fixture(scope="module")
def serving(built):
    def arrange(upstream):
        rows = [
            mlperf_row(1, 1000.0),
            mlperf_row(2, 2000.0, inferred=1, Availability="preview"),
            mlperf_row(2, 3000.0, Scenario="Offline"),
            mlperf_row(3, 500.0, Nodes=1),
            mlperf_row(4, Category="open"),
            mlperf_row(5, **{"a#": ""}),
            mlperf_row(6, Model="whisper", Performance_Units="Samples/s"),
            mlperf_row(7, "fast"),
        ]
        upstream.files[FILE] = json.dumps(rows).encode("utf-8-sig")

    return built(arrange, "mlperf")


def test_serving_runs_rank_highest_first_inside_their_cohort_and_never_meet_kernels(serving):
    ranked = "select value, rank, cohort_size, total_accelerators, is_inferred from fact_serving_runs order by 1"
    assert serving.tuples(ranked) == [
        (500, 1, 1, 8, False), (1000, 2, 2, 16, False), (2000, 1, 2, 16, True), (3000, 1, 1, 16, False),
    ]  # fmt: skip
    assert serving.one("select count(*) from results") == 0


def test_a_result_shows_its_round_submitter_entry_and_caveats(serving):
    query = (
        "select round, submitter, entry_id, accelerator, manifest ->> '$.spec.caveats[0]' "
        "from fact_serving_runs where value = 2000"
    )
    assert serving.tuples(query) == [("v6.0", "Maker 2", "6.0-0002", "NVIDIA B200", "Availability: preview")]
    assert serving.column("select ttft_ms from dim_serving_workloads order by 1") == [2000, None]


def test_rows_out_of_scope_are_rejected_with_the_reason(serving):
    assert serving.tuples("select reason, detail from rejected_rows order by locator") == [
        ("OUT_OF_SCOPE", "the category is open, not closed"),
        ("OUT_OF_SCOPE", "it names no accelerator or no count of them"),
        ("OUT_OF_SCOPE", "whisper is in Samples/s, not Tokens/s"),
        ("MALFORMED_FIELD", "Performance_Result cannot be read: fast"),
    ]
    assert serving.tuples("select rows_read, rows_kept, rows_rejected from load_report") == [(8, 4, 4)]


def test_older_rounds_have_their_own_benchmarks_and_what_is_unknown_is_mentioned(upstream, kwh):
    rows = [
        mlperf_row(1, version="v4.1", Model="gptj-99"),
        mlperf_row(2, version="v5.0", Model="llama2-70b-interactive-99"),
        mlperf_row(3, version="v9.9"),
        mlperf_row(4, Model="llama9"),
    ]
    upstream.files[FILE] = json.dumps(rows).encode()
    (warning,) = pipeline.build(kwh.land("mlperf").home).problems
    assert "v9.9" in warning and "llama9" in warning
    assert kwh.column("select reason from rejected_rows order by locator") == ["UNKNOWN_ROUND", "UNKNOWN_BENCHMARK"]
    query = (
        "select iso_time(observed_at)[:10], w.ttft_ms, w.manifest ->> '$.spec.loadGeneration' "
        "from fact_serving_runs join dim_serving_workloads as w using (workload_digest) order by 1"
    )
    assert kwh.tuples(query) == [("2024-08-28", None, "open_loop"), ("2025-04-02", 450, "open_loop")]


@pytest.mark.parametrize(
    ("summary", "cause"),
    [
        ({"0": {"MlperfModel": "x", "Result": 1}}, "v6.1"),
        ([{"ID": "1"}], 'no field "version"'),
        ({}, "an array of results"),
    ],
)
def test_another_format_is_refused_by_name(upstream, kwh, summary, cause):
    upstream.files[FILE] = json.dumps(summary).encode()
    outcome = kwh.ingest("mlperf")
    assert outcome.state == "failed"
    assert cause in outcome.message
