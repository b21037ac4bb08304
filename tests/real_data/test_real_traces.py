"""Real traces, against figures that were worked out apart from this code."""

import csv
import gzip
import json

import pytest

import warehouse
from tests.kwh import SHARED
from tests.traces import B200, merged, written

DATA = SHARED / "data"
QWEN3_8B = DATA / "aiconfigurator/aic-core/src/aiconfigurator_core/model_configs/Qwen--Qwen3-8B_config.json"
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the reference data in ../shared is absent")


@pytest.fixture
def profile(demo):
    return lambda name, **flags: warehouse.profile(DATA / "traces" / f"{name}.json.gz", home=demo.path, **flags)


KERNELS_US = {
    "h100_qwen0.5b": 45_432.698,
    "b200_vllm_tp8": 10_862.916,
    "sglang_qwen3-8b_graph_decode": 9_765.4,
    "mi300x_qwen0.5b": 43_062.0,
    "mi300x_resnet_training": 97_255.8,
}


@pytest.mark.parametrize("name", KERNELS_US)
def test_every_kernel_of_a_trace_is_in_some_row(profile, name):
    assert profile(name)["total_ns"].sum() / 1e3 == pytest.approx(KERNELS_US[name], abs=0.05)


@pytest.mark.parametrize(
    ("name", "span_us", "busy_us"),
    [
        ("b200_vllm_tp8", 84_487, 11_597),
        ("mi300x_sglang_qwen3-8b_prefill", 987_289, 492_807),
        ("h100_qwen0.5b", 49_653, 45_647),
        ("mi300x_resnet_training", 86_568, 84_002),
    ],
)
def test_the_span_and_the_idle_time_are_those_counted_apart(profile, name, span_us, busy_us):
    us = {row["category"]: row["total_ns"] / 1e3 for row in profile(name, summary=True).to_dicts()}
    assert (sum(us.values()), us["idle"]) == pytest.approx((span_us, span_us - busy_us), abs=1)


@pytest.mark.parametrize("name", ["mi300x_qwen0.5b", "mi300x_resnet_training", "mi300x_sglang_qwen3-8b_prefill"])
def test_most_of_a_rocm_trace_has_a_bound_that_it_does_not_beat(profile, name):
    bounded = profile(name).drop_nulls(["bound_ns", "latency_ns"])
    assert bounded["share"].sum() > 0.5 and (bounded["bound_ns"] <= bounded["latency_ns"]).all()


def test_a_real_graph_is_matched_to_its_four_gemms_and_its_attention(profile):
    found = profile("sglang_qwen3-8b_graph_decode", model=QWEN3_8B)
    us = dict(zip(found["operation"], found["total_ns"] / 1e3, strict=True))
    assert [round(us[name]) for name in ("gate_up", "down", "qkv", "output")] == [2418, 1462, 904, 602]
    assert 1950 < us["attention"] < 2200  # Its main kernel, and the one that joins its parts.


def test_eight_merged_ranks_take_as_long_a_call_as_one(demo, tmp_path):
    trace = json.loads(gzip.decompress((DATA / "traces" / "b200_vllm_tp8.json.gz").read_bytes()))
    events = [each for each in trace["traceEvents"] if each.get("ph") == "X" and each["cat"] != "python_function"]

    def calls(ranks):
        found = warehouse.profile(written(tmp_path / "trace.json", merged([events] * ranks), B200), home=demo.path)
        return sorted((row["operation"], row["calls"] / ranks, round(row["latency_ns"])) for row in found.to_dicts())

    assert calls(8) == calls(1)


@pytest.mark.parametrize(
    ("name", "calls", "us"),
    [("merged-ranks", 6, 185), ("zero-durations", 1, 600), ("unescaped-quote", 1, 185), ("unescaped-bytes", 1, 185)],
)
def test_the_reported_inputs_give_their_right_times(demo, name, calls, us):
    found = warehouse.profile(DATA / "cases-0.3.0" / "traces" / f"{name}.json", home=demo.path)
    assert found.select("calls", "latency_ns").rows() == [(calls, 1e3 * us)]


def test_the_gemms_of_a_trace_are_those_that_tracelens_finds(demo):
    found = warehouse.profile(DATA / "traces" / "h100_qwen0.5b.json.gz", home=demo.path).filter(family="gemm")
    ours = {(r["operation"], *(r["axes"][a] for a in "mnk")): r["total_ns"] + r["copy_ns"] for r in found.to_dicts()}
    with (DATA / "traces" / "h100_qwen0.5b.tracelens-GEMM.csv").open() as file:
        theirs = {
            (row["name"], *(int(row[f"param: {axis}"]) for axis in "MNK")): 1e3 * float(row["Kernel Time (µs)_sum"])
            for row in csv.DictReader(file)
        }
    assert ours == pytest.approx(theirs, rel=1e-5)
