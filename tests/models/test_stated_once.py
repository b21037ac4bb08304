"""The facts about kernels that several answers share: ties, the least time for some work, and which GPU is meant."""

import json
import random
from itertools import product

import pytest

from tests.kwh import Kwh
from tests.sweeps import AITER, gemm, sheet, table, tuned, write
from warehouse.core.database import column, scratch_connection
from warehouse.kernels.dtypes import dtype_bytes
from warehouse.kernels.families import ESTIMATED, FAMILIES
from warehouse.kernels.gpus import is_gpu
from warehouse.kernels.macros import load_macros
from warehouse.kernels.names import COLUMNS
from warehouse.kernels.roofline import FIGURES, Work, rooflines
from warehouse.kernels.ties import is_tie
from warehouse.timings.estimates.shapes import shape_of
from warehouse.workloads.sample import CONFIG

H200 = ("--gpu", "h200", "--dtype", "bf16")
LAYER = {"moe_dtype": "fp8", "hidden_size": 7168, "inter_size": 256, "topk": 8, "num_experts": 256}
PRODUCTS = {
    "NVIDIA B200": ["b200", "B200_SXM", "NVIDIA B200", "nvidia"],
    "NVIDIA GB200": ["gb200", "nvidia"],
    "NVIDIA H100 80GB HBM3": ["h100", "H100 SXM", "h100_sxm", "nvidia"],
    "NVIDIA H100 PCIe": ["h100", "h100-pcie", "nvidia"],
    "NVIDIA A100-SXM4-80GB": ["a100", "A100-SXM4-80GB", "nvidia"],
    "NVIDIA A100 80GB PCIe": ["a100", "a100 pcie", "nvidia"],
    "NVIDIA L40S": ["l40s", "nvidia"],
    "NVIDIA RTX PRO 6000 Blackwell Server Edition": ["rtx_pro_6000", "RTX-PRO-6000", "rtx_pro_6000_server", "nvidia"],
    "AMD Instinct MI300X or MI325X": ["mi300", "mi300x", "AMD Instinct MI325X"],
    "no product has these": ["l4", "NVIDIA L40", "rtx 6000", "h10", "h200", "h100 nvl", "A100-SXM4-40GB", ".*", ""],
}
"""Each with the names that mean it."""


@pytest.fixture(scope="module")
def home(once):
    def make(folder):
        experts = [
            LAYER | {"num_tokens": tokens, "moe_tp_size": 1, "moe_ep_size": 1, "latency": 0.5 + tokens / 1e4}
            for tokens in (256, 1024, 4096)
        ]
        files = (
            table("gemm", gemm(1, 0.0025, n=256, k=256), gemm(1024, 0.05), gemm(4096, 0.2))
            | table("gemm", gemm(1024, 0.06), gemm(4096, 0.2008), library="vllm")
            | table("moe", *experts, kernel_source="fused", distribution="power_law_1.01")
        )
        amd = {"aiter/configs/bf16_tuned_gemm.csv": sheet(tuned(1, 20), tuned(1024, 90), dtype="torch.bfloat16")}
        Kwh(folder / "home").land("aiconfigurator", write(folder / "files", files)).land(
            "aiter", write(folder / AITER, amd)
        ).build()

    return Kwh(once("stated-once", make) / "home")


@pytest.fixture(scope="module")
def connection():
    with scratch_connection() as connection:
        load_macros(connection, "00_published", "75_work")
        yield connection


def ranked(home, tmp_path, text, *flags):
    (file := tmp_path / "mine.csv").write_text(text)
    return home.run("rank", file, *flags, "-f", "json")


def test_measured_times_tie_within_the_default_noise(home):
    assert "sglang and vllm tie" in home.run("estimate", "gemm", *H200, "m=4096", "n=4096", "k=4096").out  # By 0.4%.
    assert "sglang is fastest" in home.run("estimate", "gemm", *H200, "m=1024", "n=4096", "k=4096").out
    assert home.tuples("select shapes, a_faster, b_faster from compare_libraries('sglang', 'vllm')") == [(2, 1, 0)]
    assert "That is a tie" in home.run("find", "gemm", *H200, "m=4096", "--mine", "203us").out


def test_a_plain_gemm_is_set_against_the_libraries_although_a_contest_has_its_size(home, tmp_path):
    rows = "\n".join(f"gemm,4096,4096,4096,{us},us" for us in (201, 199, 211, 190))
    done = ranked(home, tmp_path, f"operation,m,n,k,value,unit\n{rows}", *H200)
    assert [row["verdict"] for row in done.json] == ["ties", "ties", "loses", "wins"]


def test_sql_and_python_agree_on_a_tie(connection):
    chance = random.Random(0)
    for _ in range(100):
        one, other, noise = chance.uniform(1, 1.2), chance.uniform(1, 1.2), chance.choice([None, 0.01, 0.1])
        gap = max(one, other) / min(one, other) - 1
        (verdict,) = column(connection, "select noise_verdict(?, ?::double)", [gap, noise])
        assert verdict == ("within_noise" if is_tie(one, other, noise) else "beyond_noise")


def test_experts_whose_weights_cannot_be_read_in_that_time_are_impossible_under_even_routing(home, tmp_path):
    header, flags = "operation,tokens,hidden,intermediate,experts,top_k,value,unit", ("--gpu", "h200", "--dtype", "fp8")
    done = ranked(home, tmp_path, f"{header}\nmoe,1024,7168,256,256,8,70,us\nmoe,1024,7168,256,256,8,300,us", *flags)
    assert [row["verdict"] for row in done.json] == ["impossible", "wins"]
    assert "1.41 GB alone takes 293.6 µs. That assumes even routing" in done.err
    skewed = ranked(home, tmp_path, f"{header},routing\nmoe,1024,7168,256,256,8,70,us,power_law_1.01", *flags)
    assert skewed.json[0]["verdict"] == "wins"


@pytest.mark.parametrize(
    ("family", "axes", "flops", "traffic"),
    [
        ("gemm", "m=8 n=16 k=32", 2 * 8 * 16 * 32, 2 * (8 * 32 + 16 * 32 + 8 * 16)),
        ("attention_prefill", "batch=2 q_len=4 heads=8 kv_heads=2 qk_dim=64", 2 * 2 * 8 * 10 * 128, 0),
        ("attention_decode", "batch=2 kv_len=9 heads=8 kv_heads=2 qk_dim=64 window=5", 2 * 80 * 128, 2 * 20 * 128),
        ("mla_prefill", "batch=2 q_len=4 heads=8", 2 * 2 * 8 * 10 * 320, 0),
        ("mla_decode", "batch=2 kv_len=9 heads=8", 2 * 2 * 8 * 9 * 1088, 2 * 2 * 9 * 576),
        ("moe", "tokens=5 hidden=8 intermediate=4 experts=6 top_k=4 ep=2", 2 * 96 * 5 * 4 / 2, 2 * 96 * 2),
        ("collective", "kind=all_reduce gpus=8 bytes=1024", 0, 0),
    ],
)
def test_the_work_of_each_family(connection, family, axes, flops, traffic):
    shape = shape_of(family, dict(axis.split("=") for axis in axes.split()), "any", "bf16")
    unknown = dict.fromkeys(FIGURES) | {"cache_mib": 0}
    gpus = (unknown | {"fp16_tflops": 1e-3}, unknown | {"memory_gb_per_s": 1})  # One FLOP or byte a nanosecond.
    found = rooflines(connection, [Work(family, shape.axes, "bf16", "bf16", gpu) for gpu in gpus])
    assert [each.least_ns or 0 for each in found] == pytest.approx([flops, traffic])


def test_a_familys_axes_and_a_dtypes_size_are_the_same_in_sql(home, connection):
    assert set(home.rows("from timings limit 1")[0]) >= COLUMNS
    assert all(set(FAMILIES[family].sizes) <= set(FAMILIES[family].axes) for family in ESTIMATED)
    for dtype in ("bf16", "fp32", "fp8_e4m3", "fp8_block", "nvfp4", "mxfp8", "int4"):
        assert column(connection, "select dtype_bits(?) / 8", [dtype]) == [dtype_bytes(dtype)]


def test_no_kernel_of_a_model_has_a_bound_below_a_launch(home, tmp_path):
    sizes = {"hidden_size": 256, "intermediate_size": 256, "num_attention_heads": 2, "num_key_value_heads": 2}
    (config := tmp_path / "config.json").write_text(json.dumps(CONFIG | sizes))
    row = home.run("model", config, "--gpu", "h200", "--library", "sglang", "-f", "json").json[0]
    assert min(kernel["bound_ns"] for kernel in row["kernels"] if kernel["bound_ns"]) == 2000
    (gain,) = [gain for gain in row["worth_writing"] if gain["name"] == "output"]
    assert gain["to_bound_ns"] == pytest.approx(32 * (2500 - 2000))


def test_sql_and_python_take_a_name_for_the_same_gpus(connection):
    names = {name for own in PRODUCTS.values() for name in own}
    for gpu, name in product(list(PRODUCTS)[:-1], names):
        (in_sql,) = column(connection, "select is_gpu(?, ?)", [gpu, name])
        assert in_sql == is_gpu(gpu, name) == (name in PRODUCTS[gpu]), (gpu, name)


def test_a_gpu_keeps_its_own_memory_and_peaks_where_its_times_are_shared_with_a_relative(home, tmp_path):
    (config := tmp_path / "config.json").write_text(json.dumps(CONFIG | {"num_hidden_layers": 480}))
    found = home.run("model", config, "--gpu", "mi300x", "--gpu", "mi325x", "-f", "json").json
    assert [(row["gpu"], row["memory_gib"], row["fits"]) for row in found] == [
        ("AMD Instinct MI300X", 192, False),
        ("AMD Instinct MI325X", 256, True),
    ]
    slower, faster = (next(k["bound_ns"] for k in row["kernels"] if k["phase"] == "decode") for row in found)
    assert slower / faster == pytest.approx(6000 / 5325)
    assert "The times are from tables of AMD Instinct MI300X or MI325X" in found[0]["assumed"][-1]
