from datetime import UTC, datetime

import pytest

from tests.sweeps import A100, AIC, AIC_ROOT, DATASET_ROOT, H200, Staged, gemm, table, write
from tests.upstream import AISIM
from warehouse.ingest.raw.loads import read_loads

SWEEP = [gemm(m, m / 1000) for m in range(1, 7)]
REDUCE = {"op_name": "all_reduce", "num_gpus": 8, "message_size": 1024}
MOE = {"moe_dtype": "w4a16_mxfp4_cutlass", "num_tokens": 8, "hidden_size": 7168, "inter_size": 2048, "topk": 8}
MLA = {
    "batch_size": 8, "isl": 1, "step": 1023, "num_heads": 16, "mla_dtype": "bfloat16", "kv_cache_dtype": "bfloat16",
    "latency": 0.02,
}  # fmt: skip
META = b"provenance: legacy\ntables:\n  gemm_perf:\n    collected_at: 2026-08-09\n"


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    attention = {"batch_size": 2, "isl": 1, "step": 4095, "num_heads": 32, "head_dim": 128, "attn_dtype": "bfloat16"}
    files = {
        **table("gemm", gemm(1, 0.0587, "fp8_block"), gemm(1, 0.514082), gemm(1, 0.5), gemm(2, 0), library="vllm"),
        **table("gemm", gemm(1, 0.005, "fp8_block"), gemm(1, 0.006, "int4_wo"), version="0.5", power=0.0),
        **table("gemm", gemm(7, 0.7), device=None, system="l40s", version="dev-1"),
        **table("gemm", *SWEEP, system="gb300", device="NVIDIA GB300"),
        **table("gemm", *reversed(SWEEP), system="b300_sxm", device="NVIDIA GB300"),
        **table("gemm", gemm(9, 0.9), system="b200_sxm", device=A100),
        f"{AIC_ROOT}/b200_sxm/x/sglang/1.0/collection_meta.yaml": META,
        f"{AIC_ROOT}/b200_sxm/x/sglang/1.1/reuse.yaml": b"from: 1.0",
        **table("gemm", gemm(1, 1) | {"stride": 2}, version="odd"),
        f"{AIC_ROOT}/h200_sxm/x/sglang/cut/gemm_perf.parquet": b"PAR1",
        **table("generation_attention", attention | {"kv_cache_dtype": "fp8", "window_size": 0, "latency": 0.4}),
        **table("encoder_attention", {k: v for k, v in attention.items() if k != "step"} | {"isl": 9, "latency": 1.0}),
        **table(
            "moe",
            MOE | {"num_experts": 256, "moe_tp_size": 2, "moe_ep_size": 4, "distribution": "even", "latency": 1.0},
        ),
        **table("nccl", REDUCE | {"nccl_dtype": "int8", "wire_dtype": "bfloat16", "latency": 0.05}, library="trtllm"),
        **table(
            "custom_allreduce",
            *({"backend": b, "latency": 0.1} for b in ("vllm_eager", "vllm_graph")),
            **REDUCE,
            allreduce_dtype="half",
        ),
        **table("gemm", gemm(8, 0.009, "fp8_block"), gemm(8192, 0.4, "fp8_block"), library="vllm", version="0.19.0"),
        **table("gemm", gemm(8, 0.03), system="b60", device="Intel(R) Arc(TM) Pro B60 Graphics"),
        **table("dsa_context_module", {"isl": 1, "latency": 1.1}, library="vllm", version="0.19.0"),
        **table("dsa_context_module", *({"isl": n, "latency": n / 20} for n in (1, 99)), library="vllm", version="2"),
        **table("generation_mla", *(MLA | {"tp_size": tp} for tp in (4, 8))),
        **table("computescale", {"m": 1, "latency": 0.1}),
        **table("moe_a2a", {"ep_size": 4, "transmit_us": 174.0, "notify_us": 0.0, "latency": 174.0}),
        **table("wideep_deepep_ll", {"node_num": 1, "dispatch_avg_t_us": 8.0, "combine_avg_t_us": 10.0}),
        **table("wideep_context_mlp", {"num_token": 512, "avg_ms": 0.05}),
        **table("x_module", {"x": 127, "used_cuda_graph": False, "power": 500.0, "power_limit": 700.0, "latency": 1.0}),
        **table(
            "gdn", *({"kernel_source": k, "latency": 1.0} for k in ("conv", "chunk")), batch_size=4, model_name="m"
        ),
    }
    return Staged(tmp_path_factory.mktemp("aic"), "aiconfigurator", files)


def test_each_table_has_its_own_unit(staged):
    assert staged.of("vllm/1.0/gemm", "value") == [58_700, 514_082, 500_000]
    assert staged.of("moe_a2a", "value", "gpu_count", "transmit_us") == [(174_000, 4, None)]
    assert sorted(staged.of("deepep", "stage", "value", "gpu_count")) == [
        ("combine", 10_000, None),
        ("dispatch", 8_000, None),
    ]
    assert staged.of("_mlp", "value", "family") == [(50_000, "layer")]


def test_eager_timings_are_kept_apart_from_graph_replays(staged):
    assert staged.of("vllm/1.0/gemm", "timer") == ["eager", "cuda_graph", "cuda_graph"]
    assert staged.of("0.5/gemm", "timer") == ["cuda_graph"] * 2
    assert staged.of("custom_allreduce", "timer") == ["eager", "cuda_graph"]
    assert staged.of("x_module", "timer", "axes") == [("eager", {"x": 127})]


def test_where_the_timer_changed_without_a_word_the_least_time_tells(staged):
    assert staged.of("0.19.0/gemm", "timer") == ["cuda_graph"] * 2
    assert staged.of("dsa_context", "version", "timer") == [("0.19.0", "eager"), *[("2", "cuda_graph")] * 2]
    assert staged.of("b60/", "timer") == ["eager"]


def test_latent_attention_is_one_workload_however_many_ranks_share_the_model(staged):
    first, second = staged.of("generation_mla", "axes")
    assert first == second and first["heads"] == 16


def test_a_checkout_of_text_tables_is_told_that_only_parquet_is_read(kwh, tmp_path):
    old = write(tmp_path / "old", {"src/aiconfigurator/systems/data/h100_sxm/vllm/0.1/gemm_perf.txt": b"m,n,k"})
    assert "only Parquet tables are read" in kwh.ingest("aiconfigurator", old).message


def test_a_table_is_a_copy_only_while_it_repeats_another(kwh, upstream):
    def load(original, copy):
        upstream.github[AIC] = table("gemm", *original) | table("gemm", *copy, version="2.0")
        return kwh.refresh("aiconfigurator").mapping("select version, count(rank) from timings group by all")

    retimed = [gemm(m, m / 900) for m in range(1, 7)]
    assert load(SWEEP, SWEEP) == {"1.0": 6}
    assert load(retimed, SWEEP) == {"1.0": 6, "2.0": 6}
    assert load(retimed, retimed) == {"1.0": 6, "2.0": 0}
    assert load(retimed, [*retimed[1:], gemm(1, 0.002)]) == {"1.0": 6, "2.0": 6}


def test_rows_that_stay_decide_the_timer_too_and_a_pruned_version_is_not_withdrawn(kwh, upstream):
    small, pruned = gemm(8, 0.009, "fp8_block"), table("gemm", *SWEEP)
    upstream.github[AIC] = table("gemm", small, gemm(8192, 0.4, "fp8_block"), library="vllm") | pruned
    kwh.land("aiconfigurator")
    upstream.github[AIC] = table("gemm", small, gemm(8192, 0.5, "fp8_block"), library="vllm")
    counted = "select library, timer, count(*), count(withdrawn_at) from timings group by all order by all"
    assert kwh.refresh("aiconfigurator").tuples(counted) == [
        ("sglang", "cuda_graph", 6, 0),
        ("vllm", "cuda_graph", 3, 1),
    ]
    assert kwh.ingest("aiconfigurator").state == "unchanged"


def test_copies_zeros_and_differences_are_rejected(staged):
    assert staged.rejected("b300_sxm") == ["COPY"] * 6 and len(staged.of("gb300", "value")) == 6
    assert staged.rejected("vllm/1.0/gemm") == ["NO_MEASUREMENT"]
    assert staged.rejected("computescale") == ["OUT_OF_SCOPE"]


def test_a_row_says_what_it_ran_on_and_else_its_folder_does(staged):
    assert staged.of("b200_sxm", "gpu", "observed_at") == [(A100, datetime(2026, 8, 9, tzinfo=UTC))]
    assert "legacy" in staged.of("b200_sxm", "caveat")[0]
    assert staged.of("l40s", "gpu", "library", "version", "observed_at") == [("NVIDIA L40S", "sglang", "dev-1", None)]
    assert staged.of("nccl", "library", "input_dtype", "bytes", "gpu_count", "gpu") == [("nccl", "bf16", 2048, 8, H200)]


def test_sizes_and_dtypes_are_the_vocabularys(staged):
    assert staged.of("0.5/gemm", "input_dtype", "weight_dtype", "scaling", "includes_quantisation") == [
        ("fp8_e4m3", None, "block", True), ("bf16", "int4", None, None),
    ]  # fmt: skip
    assert staged.of("generation_att", "family", "kv_len", "weight_dtype", "window") == [
        ("attention_decode", 4096, "fp8_e4m3", None)
    ]
    assert staged.of("encoder_att", "mask", "kv_len", "kv_heads") == [("none", 9, 32)]
    assert staged.of("moe_perf", "intermediate", "experts", "weight_dtype") == [(1024, 64, "mxfp4")]
    assert staged.of("gdn", "stage", "model_name") == [("conv", None), ("chunk", None)]


def test_an_unknown_header_or_a_broken_file_is_named_and_the_rest_load(staged):
    cut, odd = staged.checked.notes
    assert "cut/gemm_perf.parquet: it is not a whole Parquet file" in cut
    assert 'odd/gemm_perf.parquet: its header is unknown: nothing says what "stride" means' in odd


def test_the_repository_and_the_dataset_are_read_and_a_rewritten_table_withdraws_only_what_changed(kwh, upstream):
    upstream.github[AIC] = table("gemm", *SWEEP) | table("gemm", gemm(1, 5), version="old")
    upstream.hub[AISIM] = table("gemm", *SWEEP, root=DATASET_ROOT) | table("gemm", gemm(1, 1), root="data/other")
    before = kwh.refresh("aiconfigurator").mapping("select latency_ns, timing_key from timings")
    assert len(before) == kwh.one("select count(*) from timings") == 7

    upstream.hub[AISIM] = table("gemm", gemm(1, 0.0009), *SWEEP[1:], root=DATASET_ROOT)
    upstream.requests.clear()
    after = kwh.refresh("aiconfigurator").mapping("select latency_ns, timing_key from timings where is_eligible")
    assert (len(upstream.paths("/resolve/")), upstream.paths("/raw/")) == (1, [])
    assert after.keys() - before.keys() == {900} and len(after.items() & before.items()) == 6
    assert kwh.column("select latency_ns from timings where withdrawn_at is not null") == [1000]


@pytest.mark.parametrize(
    "part", ["", "aic-core", f"{AIC_ROOT}/h200_sxm/x", f"{AIC_ROOT}/h200_sxm/x/sglang/1.0/gemm_perf.parquet"]
)
def test_any_part_of_a_checkout_gives_the_same_names(kwh, tmp_path, part):
    kwh.land("aiconfigurator", write(tmp_path / "checkout", table("gemm", *SWEEP)) / part)
    assert [e.name for e in read_loads(kwh.home, "aiconfigurator")[0].inputs] == [
        "h200_sxm/x/sglang/1.0/gemm_perf.parquet"
    ]
