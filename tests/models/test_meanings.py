"""What NVIDIA's tables really time, where their columns say something else."""

import json
from itertools import product

import pytest

from tests.kwh import Kwh
from tests.sweeps import AIC_ROOT, H200, gemm, table, write
from warehouse.connection import connect
from warehouse.core.database import column, scratch_connection
from warehouse.kernels.macros import load_macros
from warehouse.projects.adding import add_note
from warehouse.report.libraries import library_panels
from warehouse.snapshots.export import export

LENGTHS = (1024, 4096, 16384)
LIBRARIES = {"trtllm": "1.3.0rc20", "vllm": "0.24.0", "sglang": "0.5.14"}
H100, RTX = "NVIDIA H100 80GB HBM3", "NVIDIA RTX PRO 6000 Blackwell {} Edition"
ON_H200 = ("--gpu", "h200", "--dtype", "bf16")
DECODE = ("decode", *ON_H200, "batch=8", "heads=32", "kv_heads=8", "qk_dim=128")
KEYS_OF_0_3_0 = {
    "aiconfigurator:d7e25f929af3b848594c8f": 482_344.96,  # SGLang's absorbed prefill
    "aiconfigurator:add1ab0cf209b4adbdf981": 500_000,  # vLLM's older gdn
    "aiconfigurator:8d9f52748092b04cd01e4e": 61_200,  # vLLM's older attention, in a legacy table
    "aiconfigurator:ea24859d305805f915c1c0": 63_200,  # SGLang's heads of 192
    "aiconfigurator:921af3810c64d34a116390": 63_200,  # SGLang's chunks
    "aiconfigurator:617c6318d07a874bea1247": 957_600,  # Nemotron's experts in SGLang
    "aiconfigurator:617c6318d093982d5cae1a": 744_800,  # And in TensorRT-LLM
}
"""What that release called some of the timings in `files`, with their times."""
UNCHANGED_KEYS = (
    "aiconfigurator:d7e25f929af3c56d96958b",
    "aiconfigurator:add1ab0cf27df2443ae6dc",
    "aiconfigurator:8d9f52748047848c29b624",
    "aiconfigurator:921af3810c81e37f6c079f",
    "aiconfigurator:c4b0063f827e222dc2b6de",
)


def decodes(more_us=0, head_dim=128, window=0):
    case = {"batch_size": 8, "isl": 1, "num_heads": 32, "num_key_value_heads": 8, "attn_dtype": "bfloat16"}
    return [
        case
        | {"head_dim": head_dim, "window_size": window, "step": length - 1, "kernel_source": "fa3"}
        | {"latency": (10 + more_us + min(length, window or length) / 80) / 1e3}
        for length in LENGTHS
    ]


def latent_prefills(slower, kernel):
    case = {"batch_size": 1, "step": 0, "num_heads": 16, "tp_size": 8, "kernel_source": kernel}
    case |= {"mla_dtype": "bfloat16", "kv_cache_dtype": "bfloat16"}
    return [case | {"isl": length, "latency": slower * length**2 / 8e7} for length in LENGTHS]


def experts(sizes, ms, kernel="fused", tp=1):
    case = dict(zip(("hidden_size", "inter_size", "num_experts", "topk"), sizes, strict=True))
    case |= {"moe_dtype": "bfloat16", "moe_tp_size": tp, "moe_ep_size": 1, "distribution": "balanced"}
    return [case | {"kernel_source": kernel, "num_tokens": n, "latency": ms * (1 + n / 1000)} for n in (8, 64, 512)]


def files():
    def of(kind, library, *rows, **options):
        return table(kind, *rows, library=library, **{"version": LIBRARIES[library]} | options)

    nemotron, deepseek = (2688, 1856, 128, 6), (7168, 2048, 256, 8)
    h100 = {"system": "h100_sxm", "device": H100}
    return {
        f"{AIC_ROOT}/h200_sxm/x/vllm/0.22.0/collection_meta.yaml": b"provenance: legacy",
        **of("generation_attention", "vllm", *decodes(), version="0.22.0"),
        **of("generation_attention", "vllm", *decodes(3), *decodes(3, 192), *decodes(3, window=8192)),
        **of("generation_attention", "sglang", *decodes(2), *decodes(2, 192), *decodes(2, window=8192)),
        **of("generation_attention", "vllm", *decodes(10), version="0.22.0", **h100),
        **of("generation_attention", "vllm", *decodes(13), **h100),
        **of("gdn", "vllm", {"batch_size": 4, "kernel_source": "conv", "latency": 0.5}, version="0.22.0"),
        **of("gdn", "vllm", {"batch_size": 4, "kernel_source": "conv", "latency": 0.05}),
        **of("context_mla", "trtllm", *latent_prefills(1, "default")),
        **of("context_mla", "sglang", *latent_prefills(2.3, "flash_attention")),
        **of("context_mla", "sglang", *latent_prefills(1.2, "trtllm_mla"), **h100),
        **of("moe", "trtllm", *experts(nemotron, 0.7, "moe_torch_flow_nongated")),
        **of("moe", "sglang", *experts(nemotron, 0.9)),
        **of("moe", "vllm", *experts(nemotron, 0.8), *experts(deepseek, 5), *experts(deepseek, 0.75, tp=8)),
        **of("gemm", "vllm", gemm(1, 0.1), system="rtx_pro_6000_server", device=RTX.format("Server")),
        **of("gemm", "vllm", gemm(1, 0.2), system="desk", device=RTX.format("Workstation")),
    }


@pytest.fixture(scope="module")
def home(once):
    def make(folder):
        made = Kwh(folder / "home").land("aiconfigurator", write(folder / "files", files()), mirror=True)
        for key in KEYS_OF_0_3_0:
            add_note(made.home, [key], "note", f"About {key}")
        made.build()

    return Kwh(once("meanings", make) / "home")


def estimated(home, *shape):
    return {row["library"]: row for row in home.run("estimate", *shape, "-f", "json").json}


def test_vllms_versions_are_not_compared_across_the_change_of_harness_and_the_answer_says_why(home, tmp_path):
    query = "select family, shapes, geomean_speedup, not_compared from compare_versions('vllm', '0.22.0', '0.24.0')"
    for each in (home, Kwh(export(home.home, tmp_path))):
        decode, gdn = each.tuples(f"{query} where gpu = ? order by family", H200)
        assert (decode[:3], gdn[:3]) == (("attention_decode", 0, None), ("linear_attention", 0, None))
        assert "vllm 0.22.0: Timed without the write to the KV cache" in decode[3] and "was rewritten" in gdn[3]
    with connect(home.path) as connection:
        panels = library_panels(connection, ["aiconfigurator"])
    by_choice = {(each.heading["operation"], each.heading["gpu"]): each.details for each in panels}
    panel = by_choice["attention_decode", H200]
    assert [(change["library"], "ratio" in change) for change in panel["changes"]] == [("vllm", False)]
    assert [maker["name"] for maker in panel["makers"] if maker["library"] == "vllm"] == ["vllm 0.24.0"]


def test_vllms_newer_attention_ranks_with_the_other_libraries_and_hides_its_older(home):
    shape = (*DECODE, "kv_len=1024", "window=none")
    found = home.run("find", *shape, "-f", "json").json
    assert [(row["version"], row["rank"], row["faster_version"]) for row in found] == [
        ("0.5.14", 1, None),
        ("0.24.0", 2, None),
    ]
    assert "Timed without the write" in home.run("find", *shape, "--all-versions").out
    assert home.tuples("select shapes, a_versions from compare_gpus('h100', 'h200') where library = 'vllm'") == [
        (3, ["0.24.0"])
    ]


def test_sglangs_absorbed_prefill_is_another_workload_and_prices_no_fresh_prefill(home):
    forms = "select gpu, library, axes ->> 'absorbed', qk_dim, cohort_size, round(tflops) from timings where"
    assert home.tuples(f"{forms} family = 'mla_prefill' and q_len = 4096 order by all") == [
        (H100, "sglang", None, None, 1, None),
        (H200, "sglang", "true", 576, 1, 606),
        (H200, "trtllm", None, None, 1, None),
    ]
    assert home.rows("from compare_libraries('trtllm', 'sglang') where family = 'mla_prefill'") == []
    shape = ("mla_prefill", *ON_H200, "batch=1", "heads=16", "q_len=4096")
    assert estimated(home, *shape)["sglang"]["latency_ns"] is None
    assert estimated(home, *shape, "absorbed=true")["sglang"]["latency_ns"] == pytest.approx(482_345, abs=1)


def test_nemotrons_experts_are_one_workload_of_two_matrices_in_every_library(home):
    rows = home.rows("from moe_timings where hidden = 2688 and tokens = 512 order by rank")
    assert [(row["library"], row["cohort_size"]) for row in rows] == [("trtllm", 3), ("vllm", 3), ("sglang", 3)]
    assert json.loads(rows[0]["axes"])["gated"] is False
    assert rows[0]["tflops"] * rows[0]["latency_ns"] * 1e3 == pytest.approx(2 * 2 * 512 * 6 * 2688 * 1856)
    shape = ("moe", *ON_H200, "tokens=64", "hidden=2688", "intermediate=1856", "experts=128", "top_k=6")
    assert {row["basis"] for row in estimated(home, *shape, "gated=false").values()} == {"measured"}
    assert "measured" not in {row["basis"] for row in estimated(home, *shape).values()}


def test_sglangs_wide_heads_have_narrower_values_and_its_long_window_is_a_chunk(home):
    assert home.mapping("select library, v_dim from timings where qk_dim = 192") == {"sglang": 128, "vllm": 192}
    assert home.mapping('select library, mask from timings where "window" = 8192') == {
        "sglang": "chunked",
        "vllm": "causal",
    }
    assert estimated(home, *DECODE, "kv_len=16384", "window=8192")["sglang"]["latency_ns"] is None
    chunked = home.run("estimate", *DECODE, "kv_len=9000", "window=8192", "mask=chunked", "-f", "json").json
    assert [row["library"] for row in chunked if row["latency_ns"]] == ["sglang"]


def test_a_chunked_query_sees_only_its_own_chunk():
    cases = [(q, kv, chunk) for q, kv, chunk in product(range(1, 10), range(1, 10), (1, 3, 4, 20)) if q <= kv]
    with scratch_connection() as connection:
        load_macros(connection, "75_work")
        query = "select scored_pairs(c[1], c[2], 'chunked', c[3]) from unnest(?::bigint[][]) as cases(c)"
        found = column(connection, query, [list(map(list, cases))])
    assert found == [sum(at % chunk + 1 for at in range(kv - q, kv)) for q, kv, chunk in cases]


def test_one_ranks_experts_take_one_time_whatever_they_are_a_part_of(home):
    shape = ("moe", *ON_H200, "tokens=64", "hidden=7168", "intermediate=256", "experts=256", "top_k=8")
    answers = [estimated(home, *shape, *split)["vllm"] for split in ([], ["tp=1"], ["tp=8"])]
    assert [(row["basis"], row["latency_ns"]) for row in answers] == [("measured", 798_000)] * 3


def test_the_rtx_pro_6000s_server_edition_has_slower_memory_than_the_workstations(home):
    assert home.mapping("select gpu, memory_gb_per_s from dim_gpus where contains(gpu, 'RTX')") == {
        RTX.format("Server"): 1597,
        RTX.format("Workstation"): 1792,
    }


def test_a_note_on_a_key_that_a_correction_changed_is_still_found(home):
    noted = "select former_target, timing_key, latency_ns from notes join timings on target = timing_key"
    rows = home.tuples(noted)
    assert {former: ns for former, _, ns in rows} == KEYS_OF_0_3_0
    for former, key, _ in rows:
        assert all(f"About {former}" in home.run("show", each).out for each in (former, key))
    assert set(UNCHANGED_KEYS) < set(home.column("select timing_key from timings"))
