"""Whose table prices a kernel, and what stands in where there is none. The tables are made up."""

import json
import random
from itertools import pairwise, product

import numpy as np
import pytest

import warehouse
from tests.configs import DELTA_NET, EXPERTS, FP8_BLOCKS, LATENT, MAMBA, SMALL, SPARSE
from tests.kwh import Kwh
from tests.sweeps import AIC, AIC_ROOT, collective, gemm, table, write, xla_table
from warehouse.timings.estimates.steady import rising

CONFIGS = AIC_ROOT.removesuffix("systems/data") + "model_configs"
SIZES = (1, 4, 16, 64, 256, 1024, 4096)
DELTA_RULE = {"d_model": 4096, "d_conv": 4, "num_k_heads": 16, "head_k_dim": 128, "num_v_heads": 32, "head_v_dim": 128}
DSA = {
    "model": "deepseek-ai/DeepSeek-V3.2", "architecture": "DeepseekV32ForCausalLM", "mla_dtype": "bfloat16",
    "kv_cache_dtype": "bfloat16", "gemm_type": "bfloat16", "num_heads": 128, "isl": 1, "tp_size": 1,
}  # fmt: skip


def gemms(slowness, bump=1):
    """`bump` multiplies the times of 64 rows."""
    return [
        gemm(m, (0.005 + m * n * k / 300e9 + n * k / 1.5e9) * slowness * (bump if m == 64 else 1), n=n, k=k)
        for m, n, k in product(SIZES, (1024, 4096, 32768), (1024, 4096, 16384))
    ]


def tables():
    heads = {"num_heads": 32, "num_key_value_heads": 8, "head_dim": 128, "attn_dtype": "bfloat16"}
    decode = [{"batch_size": b, "step": s - 1, "latency": 0.01 + b * s / 8e5} for b, s in product(SIZES[:5], SIZES[4:])]
    delta_rule = [
        {"kernel_source": name, "batch_size": b, "num_tokens": b, "latency": 0.004 + b * each}
        for b in SIZES
        for name, each in (("causal_conv1d_update", 1e-4), ("fused_recurrent_gated_delta_rule", 2e-3))
    ]
    sparse = [{"batch_size": b, "step": s - 1, "latency": 0.2 + b * s / 1e6} for b, s in product(SIZES[:5], SIZES[4:])]
    exchanges = [{"num_token": t, "dispatch_avg_t_us": 40.0 + t, "combine_avg_t_us": 50.0 + t} for t in SIZES]
    reduced = [{"message_size": 256 * size, "latency": 0.01 + size / 2e5} for size in SIZES]
    return {
        **table("gemm", *gemms(1)),
        **table("gemm", *gemms(1.25), version="0.9"),
        **table("gemm", *gemms(1.9), library="trtllm"),
        **table("gemm", *gemms(2.1, bump=1.8), library="vllm"),
        **table("generation_attention", *decode, **heads, isl=1, kv_cache_dtype="bfloat16"),
        **table("gdn", *delta_rule, **DELTA_RULE, phase="generation", seq_len=1),
        **table("dsa_generation_module", *sparse, **DSA),
        **table("dsa_generation_module", *sparse[1:], **DSA | {"gemm_type": "fp8_block"}, library="trtllm"),
        **table("custom_allreduce", *reduced, op_name="all_reduce", num_gpus=8, allreduce_dtype="bfloat16"),
        **table("wideep_deepep_ll", *exchanges, node_num=2, hidden_size=7168, num_topk=8, num_experts=256),
        **table("gemm", *gemms(1.1), system="gb200", device="NVIDIA GB200"),
        f"{CONFIGS}/made--Small_config.json": json.dumps(SMALL).encode(),
        f"{CONFIGS}/made--Narrow_config.json": json.dumps(SMALL).encode(),
        f"{CONFIGS}/made--Narrow_hf_quant_config.json": b'{"quantization": {"quant_algo": "FP8"}}',
    }


@pytest.fixture(scope="module")
def home(once):
    def make(folder):
        sixteen = xla_table(sm_100_GB200=[collective("all-reduce", 1024 * size, 16, 50 + size / 50) for size in SIZES])
        for source, files in (("aiconfigurator", tables()), ("xla", sixteen)):
            Kwh(folder / "home").land(source, write(folder / source, files))
        Kwh(folder / "home").build()

    return Kwh(once("libraries-rows", make) / "home")


def priced(home, config=SMALL, gpu="h200", **asked):
    with pytest.warns(UserWarning):
        rows = warehouse.model(config, gpu, home=home.path, **{"batch": 16} | asked).to_dicts()
    return {row["library"]: row for row in rows}


def decode(row):
    return {kernel["name"]: kernel for kernel in row["kernels"] if kernel["phase"] == "decode"}


def test_a_slower_table_gives_a_slower_total_and_only_a_missing_one_is_borrowed(home):
    rows = priced(home)
    assert rows["sglang"]["tpot_ms"] < rows["vllm"]["tpot_ms"] and rows["sglang"]["borrowed_share"] == 0
    own, borrowed = (decode(rows["vllm"])[name] for name in ("down", "attention"))
    assert (own["library"], own["is_borrowed"]) == ("vllm", False)
    assert own["latency_ns"] == pytest.approx(2.1 * decode(rows["sglang"])["down"]["latency_ns"], rel=0.01)
    assert (borrowed["library"], borrowed["is_borrowed"]) == ("sglang", True) and "no table" in borrowed["note"]
    assert rows["vllm"]["borrowed_share"] == pytest.approx(borrowed["total_ns"] / 1e6 / rows["vllm"]["tpot_ms"])


def test_a_bump_in_a_table_makes_no_larger_batch_faster(home):
    steps = [priced(home, batch=batch)["vllm"]["decode_step_ms"] for batch in (16, 48, 64, 72, 128, 256)]
    assert all(earlier <= later for earlier, later in pairwise(steps))


def test_smoothing_never_falls_and_never_makes_a_slower_table_faster():
    chance = random.Random(0)
    for _ in range(300):
        times = np.array([n / 4 + chance.expovariate(1) for n in range(chance.randint(1, 20))])
        slower = times + [chance.choice((0, 5 * chance.random())) for _ in times]
        assert (np.diff(rising(times)) >= 0).all() and (rising(slower) >= rising(times)).all()
        assert (rising(np.sort(times)) == np.sort(times)).all()


def test_a_version_is_priced_by_its_own_tables_and_borrows_the_rest(home):
    (older,), newest = priced(home, version="0.9").values(), priced(home)["sglang"]
    assert (older["version"], newest["version"]) == ("0.9", "1.0")
    assert decode(older)["down"]["latency_ns"] == pytest.approx(1.25 * decode(newest)["down"]["latency_ns"], rel=0.01)
    assert decode(older)["attention"]["is_borrowed"]
    assert "sglang 0.9, 1.0" in home.run("model", "Small", "--gpu", "h200", "--version", "7").err


def test_a_kernel_without_a_table_is_assumed_from_the_roofline(home):
    row = priced(home, MAMBA, batch=256)["sglang"]
    scan, state_bytes = decode(row)["mamba2_recurrence"], 256 * 128 * 64 * 128 * 4
    assert scan["basis"] == "assumed" and 1 < scan["latency_ns"] / (2 * state_bytes / 4800) < 1.5
    assert "5% of the peak" in next(k["note"] for k in row["kernels"] if k["name"] == "mamba2_recurrence")
    assumed_ns = sum(k["latency_ns"] * k["calls_per_token"] for k in row["kernels"] if k["basis"] == "assumed")
    assert row["assumed_share"] == pytest.approx(assumed_ns / 1e6 / row["tpot_ms"])


def test_recurrent_and_sparse_tables_answer_find_estimate_and_model(home):
    shape = "gdn --gpu h200 --dtype bf16 phase=decode stage=recurrence heads=32 k_heads=16 qk_dim=128 -f json"
    assert [row["latency_ns"] for row in home.run("find", *shape.split(), "batch=16").json] == [36_000]
    (between,) = home.run("estimate", *shape.split(), "batch=32").json
    assert between["basis"] == "interpolated" and between["latency_ns"] == pytest.approx(68_000, rel=0.03)
    assert decode(priced(home, DELTA_NET)["sglang"])["gdn_recurrence"]["latency_ns"] == pytest.approx(36_000)
    sparse = "sparse_decode --gpu h200 --dtype bf16 variant=dsa batch=8 kv_len=2000 heads=128 hidden=7168 -f json"
    assert [row["library"] for row in home.run("estimate", *sparse.split()).json if row["latency_ns"]] == ["sglang"]
    whole = decode(priced(home, SPARSE, input_tokens=512)["sglang"])
    assert whole["dsa_attention"]["latency_ns"] == pytest.approx(216_384) and "q_up" not in whole
    assert "indexer" in decode(priced(home, SPARSE, "gb200")["sglang"])


def test_a_layout_across_nodes_is_priced_only_by_a_table_of_as_many_gpus(home):
    assert priced(home, tp=8)["sglang"]["tpot_ms"]
    across = priced(home, tp=16)["sglang"]
    assert (across["tpot_ms"], across["missing"]) == (None, ["all_reduce (prefill)", "all_reduce (decode)"])
    assert "cross nodes of 8" in across["assumed"][-1]
    assert decode(priced(home, gpu="gb200", tp=16)["sglang"])["all_reduce"]["library"] == "xla"
    exchanged = decode(priced(home, LATENT, tp=16, ep=16, dp=16, batch=256)["sglang"])
    assert [exchanged[stage]["latency_ns"] for stage in ("dispatch", "combine")] == pytest.approx([56_000, 66_000])


def test_padded_experts_name_the_layout_that_avoids_it(home):
    assert "padded to 256. --ep 8 avoids it" in " ".join(priced(home, EXPERTS | FP8_BLOCKS, tp=8)["sglang"]["assumed"])


def test_a_landed_config_is_listed_and_priced_by_its_name_with_its_side_file(home):
    assert [row["name"] for row in home.run("list", "models", "-f", "json").json] == ["made/Narrow", "made/Small"]
    assert [priced(home, name)["sglang"]["dtype"] for name in ("made/Small", "narrow")] == ["bf16", "fp8"]
    assert "made/Small" in home.run("model", "Smal", "--gpu", "h200").err


def test_a_snapshot_prices_as_its_warehouse_does(home, tmp_path):
    assert not home.run("export", tmp_path / "out", "--include-private").code
    snapshot = Kwh(next(tmp_path.rglob("datapackage.json")).parent)
    for config in ("Narrow", DELTA_NET):
        assert priced(snapshot, config)["vllm"]["tpot_ms"] == pytest.approx(priced(home, config)["vllm"]["tpot_ms"])


def test_a_config_follows_its_changes_and_outlives_an_address_without_configs(kwh, upstream):
    name, sweep = f"{CONFIGS}/made--Small_config.json", table("gemm", *gemms(1))
    for files, layers in (({name: SMALL}, "4"), ({name: SMALL | {"num_hidden_layers": 8}}, "8"), ({}, "8")):
        upstream.github[AIC] = sweep | {path: json.dumps(config).encode() for path, config in files.items()}
        assert kwh.refresh("aiconfigurator").column("select config ->> 'num_hidden_layers' from dim_models") == [layers]
