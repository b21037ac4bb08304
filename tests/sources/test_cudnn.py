from datetime import UTC, datetime

import pytest

from tests.sweeps import CUDNN, Staged, sheet, training
from warehouse.ingest.raw.loads import read_loads

INFERENCE = {
    "backend": "cudnn_auto", "data_type": "bfloat16", "phase": "generation", "kind": "gqa",
    "batch_size": 1, "q_tokens": 1,
    "kv_len": 62208, "num_q_heads": 9, "num_kv_heads": 9, "head_dim_qk": 128, "head_dim_vo": 128, "page_size": 64,
    "kv_layout": "dense", "kv_min_fill": 1.0, "time_ms": 0.076416, "gpu_name": "NVIDIA H200", "config_name": "llama",
}  # fmt: skip
EARLY = {name: value for name, value in INFERENCE.items() if name not in ("kv_layout", "kv_min_fill")} | {
    "backend": "cudnn", "backend_detail": "cudnn 9.28.0", "phase": "context", "q_tokens": 10_000, "kv_len": 10_000,
    "time_ms": 1.152, "tflops": "", "kv_cache_dtype": "bfloat16",
}  # fmt: skip
LINEAR = (
    b"backend,variant,batch_size,seqlen,num_q_heads,num_kv_heads,head_dim,fwd_ms,bwd_ms\n"
    b"fla,gdn,4,2048,16,64,128,0.757,2.4\n"
)


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    trace = "Benchmark failed.\n" + '  File "a.py", line 1, in x\n' * 80 + "RuntimeError: out of memory\n"
    both = {k: v for k, v in training(0, profile_pass="both").items() if k != "time_ms"}
    files = {
        "a/results/gb200/new_20260424_100750.csv": sheet(
            training(1.397), training("inf", success=False, gpu_name="", error_message=trace),
            training(2.9, backend="flash_attention_4", data_type="fp8"), training(1, q_seqlen=4),
        ),
        "a/results/old_20260227.csv": sheet(both | {"fwd_time_ms": 3.0, "bwd_time_ms": 9.0}),
        "b/results/inference_20261029.csv": sheet(
            INFERENCE, INFERENCE | {"config_name": "auto_regressive_dit", "kv_layout": "paged", "kv_min_fill": 0.5},
            INFERENCE | {"kind": "mla_absorbed", "head_dim_qk": 576, "head_dim_vo": 512},
        ),
        "b/results/early_20261001.csv": sheet(
            EARLY | {"tflops": 400.0}, EARLY | {"tflops": 200.0, "config_name": "qwen3vl_vit"},
            EARLY | {"config_name": "qwen3vl_vit", "backend": "cudnn_auto", "backend_detail": "cudnn_auto plan=1"},
            EARLY | {"kv_cache_dtype": "fp8_e4m3", "backend_detail": "cudnn fp8 9.28.0"},
        ),
        "a/results/first_20250101.csv": b"batch_size,is_causal,backend,forward_time\n1,True,cudnn,0.05\n",
        "c/results/gdn/gb200/linear_20261125.csv": LINEAR,
        "c/results/gdn/somewhere/lost_20261125.csv": LINEAR + b"\n",
        "d/results/norms_20260226.csv": sheet({
            "backend": "cudnn", "data_type": "bfloat16", "norm_type": "rms_norm", "N": 8, "C": 4, "epsilon": "0.000",
            "profile_pass": "both", "fwd_time_ms": 0.042, "bwd_time_ms": 0.065, "gpu_name": "NVIDIA H200",
        }),
        "a/results/later_20270101.csv": sheet(training(1, softcap=30)),
    }  # fmt: skip
    return Staged(tmp_path_factory.mktemp("cudnn"), "cudnn", {f"benchmark/{name}": files[name] for name in files})


def test_each_pass_is_a_timing_dated_by_its_file(staged):
    assert sorted(staged.of("old_", "pass", "value")) == [("backward", 9e6), ("forward", 3e6)]
    assert staged.of("new_", "value", "observed_at")[0] == (1_397_000, datetime(2026, 4, 24, 10, 7, 50, tzinfo=UTC))
    assert sorted(staged.of("norms", "pass", "rows", "hidden", "epsilon")) == [
        ("backward", 8, 4, None),
        ("forward", 8, 4, None),
    ]


def test_a_failed_row_of_many_lines_is_one_rejected_row(staged):
    details = staged.home.column("select detail from rejects where contains(locator, 'new_')")
    assert details == ["the benchmark failed: RuntimeError: out of memory"]


def test_a_rival_has_no_version_and_says_who_measured_it(staged):
    own, rival, _ = staged.of("new_", "library", "version", "input_dtype", "caveat")
    assert own == ("cudnn", "9.22.0", "bf16", None)
    assert rival[:3] == ("flash_attention", None, "fp8_e4m3") and "Measured by NVIDIA" in rival[3]


def test_what_the_files_omit_is_filled_in_only_where_it_is_known(staged):
    assert staged.of("new_", "mask") == ["causal", "causal", "top_left"]
    assert staged.of("inference", "family", "mask", "page_size", "min_fill", "rope_dim") == [
        ("attention_decode", "causal", None, None, None), ("attention_decode", "none", 64, 0.5, None),
        ("mla_decode", "causal", None, None, 64),
    ]  # fmt: skip
    assert staged.of("linear_", "gpu", "input_dtype") == [("NVIDIA GB200", None)] * 2
    assert staged.rejected("lost_") == ["UNKNOWN_GPU"]


def test_a_mask_follows_from_the_files_own_throughput_and_else_from_the_model(staged):
    assert staged.of("early_", "mask") == ["none", "causal", "none", "causal"]


def test_an_fp8_cache_means_an_fp8_query_and_a_contiguous_one_has_no_pages(staged):
    assert staged.of("early_", "input_dtype", "version", "implementation", "page_size")[1:] == [
        ("bf16", "9.28.0", "cudnn", None), ("bf16", "9.28.0", "cudnn_auto plan=1", None),
        ("fp8_e4m3", "9.28.0", "cudnn", None),
    ]  # fmt: skip


def test_a_refused_file_is_named_with_its_real_cause(staged):
    old, newer = staged.checked.notes
    assert "first_20250101.csv: it has an old layout" in old and '"softcap"' in newer


def test_a_deleted_or_renamed_sweep_is_neither_withdrawn_nor_doubled(kwh, upstream):
    first, second = sheet(*(training(n, n) for n in range(1, 30))), sheet(training(40))
    upstream.github[CUDNN] = {
        "benchmark/sdpa/results/a_20260101.csv": first,
        "benchmark/sdpa/results/b_20260101.csv": second,
    }
    kwh.land("cudnn")
    upstream.github[CUDNN] = {
        "benchmark/new/results/b_20260101.csv": second,
        "benchmark/new/results/c_20260301.csv": sheet(training(41)),
    }
    assert kwh.refresh("cudnn").tuples("select count(*), count(withdrawn_at) from timings") == [(31, 0)]
    assert kwh.ingest("cudnn").state == "unchanged" and len(read_loads(kwh.home, "cudnn")) == 2
    assert len(upstream.paths("/raw/")) == 3
