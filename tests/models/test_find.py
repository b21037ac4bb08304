"""The vocabulary, `kwh find`, the comparisons and the snapshot's timings, on one small warehouse."""

import hashlib
import json
import random
from pathlib import Path

import pytest

from tests import given
from tests.kwh import Kwh
from tests.sweeps import A100, AIC, AITER, CUDNN, gemm, sheet, table, training, tuned
from warehouse.core.database import scratch_connection
from warehouse.kernels.macros import load_macros
from warehouse.snapshots.export import export
from warehouse.snapshots.read import verify

SHAPE = ("m=4096", "n=4096", "k=4096")
ON_A100 = {"system": "a100_sxm", "device": A100}


def arrange(upstream):
    sizes = {"batch_size": 32, "isl": 1, "step": 4095, "num_heads": 32, "kv_cache_dtype": "fp8", "latency": 0.4}
    upstream.github[AIC] = {
        **table("gemm", gemm(4096, 0.514082), gemm(1024, 0.2), gemm(4096, 0.6, "int4_wo"), library="trtllm", **ON_A100),
        **table("gemm", gemm(4096, 0.54), gemm(1024, 0.125), gemm(8192, 1.0), library="vllm", **ON_A100),
        **table("gemm", gemm(4096, 0.53), gemm(1024, 0.4), library="vllm", version="2.0", **ON_A100),
        **table("gemm", gemm(4096, 0.18), gemm(4096, 0.2, "fp8_block"), library="vllm"),
        **table("gemm", gemm(4096, 0.1, "fp8_block")),
        **table("generation_attention", sizes | {"num_key_value_heads": 8, "head_dim": 128, "attn_dtype": "bfloat16"}),
        **table("generation_mla", sizes | {"tp_size": 1, "mla_dtype": "bfloat16"}),
        **table(
            "nccl",
            {"op_name": "all_reduce", "num_gpus": 8, "message_size": 2**20, "nccl_dtype": "half", "latency": 0.05},
        ),
    }
    upstream.github[AITER] = {"aiter/configs/a8w8_blockscale_tuned_gemm.csv": sheet(tuned(4096, 74, cu_num=80))}
    upstream.github[CUDNN] = {
        "benchmark/a/results/a_20260101.csv": sheet(
            training(1.397), training(4, profile_pass="bwd"), training(1, q_seqlen=4)
        )
    }
    upstream.files["liger/all_benchmark_data.csv"] = given.sheet(
        *(
            given.liger_row(
                kernel_name="rms_norm",
                kernel_operation_mode=mode,
                x_name="H",
                gpu_name="NVIDIA H100 80GB HBM3",
                extra_benchmark_config_str='{"M": 2048, "dtype": "torch.bfloat16"}',
            )
            for mode in ("forward", "full")
        )
    ).encode()


@pytest.fixture(scope="module")
def home(built):
    return built(arrange, "aiconfigurator", "aiter", "cudnn", "liger")


def find(home, *arguments):
    return home.run("find", *arguments, "--format", "json").json


def test_throughput_follows_the_formulas_where_one_is_safe(home):
    def rates(where):
        return home.tuples(f"select tflops, gb_per_s from timings where {where}")[0]

    pairs = 8192 * 8193 / 2
    assert rates("latency_ns = 514082") == pytest.approx((2 * 4096**3 / 514082e3, 6 * 4096**2 / 514082))
    assert rates("dtype = 'int4'")[1] == pytest.approx(4.5 * 4096**2 / 6e5)
    assert rates("latency_ns = 1397000") == (pytest.approx(2 * 2 * 64 * pairs * 256 / 1397e6), None)
    assert rates("source = 'cudnn' and pass = 'backward'")[0] == pytest.approx(2 * 2 * 64 * pairs * 640 / 4e9)
    assert rates("mask = 'top_left'") == (None, None)
    assert rates("family = 'attention_decode'")[1] == pytest.approx(32 * 8 * 4096 * 256 / 4e5)
    assert rates("family = 'mla_decode'") == pytest.approx((2 * 32 * 32 * 4096 * 1088 / 4e8, 32 * 4096 * 576 / 4e5))
    assert rates("family = 'collective'") == (None, pytest.approx(2**21 * 7 / 8 * 2 / 5e4))
    assert home.mapping("select pass, max(gb_per_s) > 0 from norm_timings group by all") == {
        "forward": True,
        "full": None,
    }


def test_scored_pairs_equal_a_count_of_them():
    chance, connection = random.Random(0), scratch_connection()
    load_macros(connection, "75_work")
    for _ in range(40):
        q, window = chance.randint(1, 9), chance.choice([None, 1, 3, 8, 40])
        kv = q + chance.choice([0, 2, 11])
        counted = sum(min(kv - back, window or kv) for back in range(q))
        assert connection.execute("select scored_pairs(?, ?, 'causal', ?::bigint)", [q, kv, window]).fetchone() == (
            counted,
        )


def test_a_timing_that_beats_its_gpus_peak_is_flagged_and_each_peak_has_a_source(home):
    assert home.tuples("select gpu, round(tflops) from timings where beats_peak order by 2") == [
        ("AMD Instinct MI308X", 1857)
    ]
    assert "beyond the GPU's peak (IMPOSSIBLE)" in home.run("find", "gemm", "--library", "AITER").err
    sources = json.loads(home.one("select peak_sources from dim_gpus where gpu = ?", A100))
    assert sources["fp16_tflops"].endswith("systems/a100_sxm.yaml") and "model-recalled" in sources["cache_mib"]


def test_the_exact_shape_leads_with_each_librarys_best(home):
    found = find(home, "matmul", "--gpu", "a100", "--dtype", "bfloat16", *SHAPE, "--top", "2")
    assert [(row["library"], row["version"], row["rank"], row["run_key"]) for row in found] == [
        ("trtllm", "1.0", 1, None), ("vllm", "2.0", 2, None),
    ]  # fmt: skip
    assert set(home.rows("from results limit 1")[0]) < set(found[0])
    text = home.run("find", "gemm", "--gpu", "a100", "--dtype", "bf16", *SHAPE).out
    assert "514.1 µs  267 TFLOP/s      86%  trtllm 1.0" in text and "Apache-2.0" in text and "comparable" not in text


def test_cohorts_are_shown_together_and_ranked_apart(home):
    arguments = ("find", "gemm", "--gpu", "h200", "--dtype", "fp8_block", *SHAPE)
    assert [(row["timer"], row["rank"]) for row in find(home, *arguments[1:])] == [("cuda_graph", 1), ("eager", 1)]
    assert "Not strictly comparable" in home.run(*arguments).out


def test_without_an_exact_match_the_nearest_on_either_side_are_labelled(home):
    arguments = ("gemm", "--gpu", "a100", "--library", "vllm", "--top", "1", "m=3000", "n=4096")
    assert [(row["match"], row["side"], row["shape"]["m"]) for row in find(home, *arguments)] == [
        ("nearest", "larger", 4096), ("nearest", "smaller", 1024),
    ]  # fmt: skip
    text = home.run("find", *arguments).out
    assert "Nearest larger shape" in text and "Nearest smaller shape" in text


def test_synonyms_and_ranges_search_every_source(home):
    assert {row["source"] for row in find(home, "attention")} == {"aiconfigurator", "cudnn"}
    assert {row["shape"]["pass"] for row in find(home, "RMSNorm", "--gpu", "h100", "rows=2048", "pass=forward")} == {
        "forward"
    }
    assert [row["shape"]["gpus"] for row in find(home, "all-reduce")] == [8]
    assert {row["shape"]["m"] for row in find(home, "gemm", "--gpu", "a100", "m>1024", "m<=8192")} == {4096, 8192}


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["gemm", "m>=big"], 2, '"big" is no number'),
        (["gemm", "depth=3"], 1, "has the axes depth. They have: batch"),
        (["gemm", "m>1e3"], 2, "no number"),
        (["gemm", "m>99999"], 1, "passes these filters"),
        (["gemm", "--gpu", "b200"], 1, "passes these filters"),
        (["gem_m_x"], 1, "Did you mean gemm"),
        (["moe"], 1, 'has no "moe" result'),
        (["gemm", *SHAPE, "--plot", "x.png"], 2, "needs an axis that varies"),
        (["gemm", "--gpu", "a100", "--plot", "x.doc"], 2, ".png"),
    ],
)
def test_a_search_that_cannot_be_answered_says_why(home, arguments, code, words):
    done = home.run("find", *arguments)
    assert (done.code, done.out) == (code, "") and words in done.err


def test_a_plot_has_a_line_for_each_library(home, tmp_path):
    assert home.run("find", "gemm", "--gpu", "a100", "--dtype", "bf16", "--plot", tmp_path / "m.svg").code == 0
    drawn = (tmp_path / "m.svg").read_text()
    assert all(f"<!-- {label} -->" in drawn for label in ("trtllm", "vllm", "TFLOP/s", "m"))


def test_comparisons_go_by_the_shapes_that_were_timed_alike(home):
    (versions,) = home.rows("from compare_versions('vllm', '1.0', '2.0')")
    assert versions["geomean_speedup"] == pytest.approx((0.54 / 0.53 * 0.125 / 0.4) ** 0.5)
    assert (versions["shapes"], versions["a_faster"], versions["b_faster"]) == (2, 1, 0)  # A gain of 2% is a tie.
    assert "m=1024" in versions["worst_shape"]
    libraries = home.tuples("select dtype, geomean_speedup from compare_libraries('trtllm', 'vLLM')")
    assert libraries == [("bf16", pytest.approx((0.514082 / 0.53 * 0.5) ** 0.5))]
    assert home.tuples("select shapes, geomean_speedup, not_compared from compare_libraries('sglang', 'vllm')") == [
        (0, None, "Not compared, because their harnesses differ. The timers are cuda_graph and eager.")
    ]
    assert home.tuples("select library, geomean_speedup from compare_gpus('a100', 'h200')") == [
        ("vllm", pytest.approx(0.53 / 0.18))
    ]


def test_show_takes_a_timings_key(home):
    key = home.one("select timing_key from fact_timings where value = 514082")
    assert "a100_sxm/x/trtllm/1.0/gemm_perf.parquet, row 1" in home.run("show", key).out
    for row in home.run("show", key, "--manifest", "--format", "json").json:
        assert row["digest"] == "sha256:" + hashlib.sha256(row["manifest"].encode()).hexdigest()
    assert home.run("show", key[:-12] + "0" * 12).code == 1


def test_a_snapshot_has_timings_by_family_and_shares_what_did_not_change(kwh, upstream, tmp_path):
    arrange(upstream)
    first = Path(export(kwh.refresh("aiconfigurator").home, tmp_path / "out"))
    upstream.github[AIC] |= table("gemm", gemm(4096, 0.09, "fp8_block"))
    (first / "timings.aiconfigurator.mla_decode.parquet").write_bytes(b"damaged")
    second = Path(export(kwh.refresh("aiconfigurator").home, tmp_path / "out"))
    assert {path.name.split(".")[2]: path.stat().st_nlink for path in second.glob("timings.*")} == {
        "gemm": 1, "mla_decode": 1, "attention_decode": 2, "collective": 2,
    }  # fmt: skip
    assert verify(second)[1] == []
    for view in ("gemm_timings", "fact_timings"):
        query = f"select timing_key, value, rank from {view} order by all"
        assert Kwh(second).tuples(query) == kwh.tuples(query)
    assert find(Kwh(second), "gemm", *SHAPE)[0]["timing_key"] == find(kwh, "gemm", *SHAPE)[0]["timing_key"]
