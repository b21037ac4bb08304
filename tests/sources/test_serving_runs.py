"""InferenceX's and NVIDIA's runs in serving_results."""

import pytest

from tests import toy
from tests.served import disaggregated, run, silicon
from tests.sweeps import AIC, gemm, table
from tests.upstream import Reply

PATH = "/home/someone/results"
COPY = "db-dump/2026-04-01;silicon_concurrency={};measured=2026-03-01"


@pytest.fixture(scope="module")
def home(built):
    def arrange(upstream):
        upstream.served = [
            run(4, 11.0, 310, date="2026-03-01"),
            run(4, 14.0, 350, date="2025-11-01"),
            run(8, 16.0, ep=8, output=57, framework="trt"),
            disaggregated(512, 20.0, prefill_gpus=24, decode_gpus=8, output=400, framework="dynamo-trt"),
            run(1024, 21.0, tp=48, output=999, disagg=True, hardware="gb200", framework="dynamo-trt"),
            run(16, 20.0, tp=4, hardware="h100"),
            run(4096, 30.0),
            run(1, 0.2),
            run(2, 9.0, model="next9", hardware="mi355x", precision="fp4"),
            run(3, 9.0, isl=None, osl=None, benchmark_type="agentic"),
            run(5, 0),
        ]
        upstream.github[AIC] = table("gemm", gemm(1, 0.02)) | silicon(
            {"silicon_tpot_ms": 11.11, "silicon_data_source": COPY.format(4)},
            {"silicon_tpot_ms": 11.11, "silicon_data_source": COPY.format(4)},
            {"silicon_tpot_ms": 25, "tp_size": 64, "moe_ep_size": 8, "silicon_data_source": COPY.format(32)},
            {"silicon_tpot_ms": 19, "batch_size": 6, "isl": 4000, "silicon_data_source": f"source_file={PATH}/a.csv"},
            {"silicon_tpot_ms": 19, "batch_size": 7, "model_path": f"{PATH}/Qwen3-32B"},
        )

    return built(arrange, "inferencex", "aiconfigurator")


def at(home, concurrency, columns):
    return home.tuples(f"select {columns} from serving_results where concurrency = ? order by observed_at", concurrency)


def test_times_are_in_milliseconds_and_lengths_are_the_means(home):
    assert at(home, 4, "tpot_ms, ttft_ms, input_tokens, output_tokens, version, is_latest") == [
        (14.0, 350.0, 7373, 922, None, False),
        (11.0, 310.0, 7373, 922, "0.5.9", True),
    ]
    assert at(home, 6, "input_tokens, statistic, speculation") == [(4000, "mean", None)]


def test_one_node_has_tp_gpus_whatever_is_stated(home):
    assert at(home, 8, "library, gpus, tp, ep, output_tokens_per_s_per_gpu") == [("trtllm", 8, 8, 8, 57)]
    assert at(home, 32, "gpus, tp, ep") == [(8, 8, 8)]


def test_a_disaggregated_servers_output_is_over_all_its_gpus(home):
    columns = "gpus, prefill_gpus, is_disaggregated, output_tokens_per_s_per_gpu"
    assert at(home, 512, columns) == [(32, 24, True, 100)]
    assert at(home, 1024, columns) == [(48, None, True, pytest.approx(999))]


def test_a_run_with_two_origins_is_one_run_and_every_row_is_accounted_for(home):
    assert at(home, 4, "source, origins")[1:] == [("inferencex", ["aiconfigurator", "inferencex"])]
    assert home.mapping("select reason, count(*) from rejected_rows group by all") == {
        "DUPLICATE": 1,
        "OUT_OF_SCOPE": 2,
        "MALFORMED_FIELD": 2,
    }
    assert home.one("select bool_and(rows_read = rows_kept + rows_rejected) from load_report")


def test_a_run_that_cannot_be_true_is_kept_and_is_not_eligible(home):
    assert home.mapping("select concurrency, ineligible_reason from serving_results where not is_eligible") == {
        16: "MODEL_DOES_NOT_FIT",
        4096: "CACHE_DOES_NOT_FIT",
        1: "BEATS_PEAK",
    }


def test_an_unknown_model_is_still_a_run(home):
    assert at(home, 2, "model, gpu, dtype, is_eligible") == [("next9", "AMD Instinct MI355X", "mxfp4", True)]


def test_runs_of_one_workload_share_their_digests_and_a_mean_is_another_protocol(home):
    assert len(set(at(home, 4, "workload_digest, environment_digest, protocol_digest"))) == 1
    assert at(home, 4, "protocol_digest")[0] != at(home, 32, "protocol_digest")[0]


def test_no_persons_path_is_published_and_a_snapshot_credits_the_runs(home, tmp_path):
    assert "someone" not in str(home.contents()) and at(home, 7, "model") == [("Qwen3-32B",)]
    assert home.run("export", tmp_path).code == 0
    assert "SemiAnalysis" in next(tmp_path.rglob("datapackage.json")).read_text()


def test_a_purged_run_is_withdrawn_until_it_returns_and_a_superseded_one_keeps_its_version(kwh, upstream):
    def state():
        kwh.refresh("inferencex")
        query = "select tpot_ms, version, ineligible_reason, is_latest from serving_results where concurrency = 4"
        return kwh.tuples(f"{query} order by observed_at")

    others, old, new = [run(users, 20.0) for users in (8, 16, 32)], run(4, 14.0), run(4, 11.0, date="2026-04-01")
    upstream.served = [*others, old]
    assert state() == state() == [(14.0, "0.5.9", None, True)] and len(kwh.loads("inferencex")) == 1
    upstream.served = [*others, old, new]
    both = [(14.0, "0.5.9", None, False), (11.0, "0.5.9", None, True)]
    assert state() == both
    upstream.served = [*others, old]
    assert state() == [(14.0, "0.5.9", None, True), (11.0, "0.5.9", "WITHDRAWN", False)]
    upstream.served = [*others, old, new]
    assert state() == both


@pytest.mark.parametrize(("path", "cause"), [("openapi.json", "lists no models"), ("history", "no JSON array")])
def test_a_reply_of_another_form_is_refused(kwh, upstream, path, cause):
    upstream.served = [run(4, 11.0)]
    upstream.intercept = lambda request: Reply(body=b"{}") if request.path.endswith(path) else None
    assert cause in kwh.ingest("inferencex").message and not kwh.loads("inferencex")


def test_a_plug_in_stages_serving_runs(kwh, tmp_path, monkeypatch):
    model = """-- Servers.\n-- fills: serving_measurements
        select
            'toy:' || row_key as run_key, 'Qwen/Qwen3-32B' as model, 'h200' as gpu, 2 as gpus, library,
            m as concurrency, value as tpot_ms, load_id, first_seen_at, last_seen_at, withdrawn_at, is_private
        from latest_rows('entries')"""
    entries = "-- rejects: what cannot be read\nselect *, m::varchar as row_key from with_last_version('raw_sheet')"
    folder = toy.install(monkeypatch, tmp_path, entries=entries, servers=model)
    (folder / "a.csv").write_bytes(toy.sheet("vllm,16,21.5,,,"))
    query = "select source, gpu, concurrency, tpot_ms, is_eligible from serving_results"
    assert kwh.refresh("toy").tuples(query) == [("toy", "NVIDIA H200", 16, 21.5, True)]


def test_an_overloaded_run_that_beats_its_own_lighter_loads_is_not_eligible(kwh, upstream):
    def curve(hardware, tpot_ms, date):
        light = [run(users, 20.0, hardware=hardware) for users in (8, 16)]
        return [*light, run(512, tpot_ms, 100_000, hardware=hardware, date=date)]

    # The second is as fast as its neighbours, and the third is newer than they are.
    upstream.served = [
        *curve("h200", 12, "2026-01-01"),
        *curve("b200", 19, "2026-01-01"),
        *curve("b300", 12, "2026-04-01"),
    ]
    refused = "select gpu, concurrency, ineligible_reason from serving_results where not is_eligible"
    assert kwh.refresh("inferencex").tuples(refused) == [("NVIDIA H200", 512, "BEATS_ITS_CURVE")]
