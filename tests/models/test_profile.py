"""`kwh profile`, on the demo's made-up tables."""

import pytest

from tests.traces import B200, H100, call, event, gemm, launched, written
from warehouse.api import questions
from warehouse.errors import UsageError

LAYER = [("norm", 2), ("nvjet_a", 20), ("fmha", 30), ("nvjet_b", 14), ("nvjet_c", 80), ("nvjet_b", 42)]


@pytest.fixture
def profile(demo, tmp_path):
    def of(events, *gpus, **flags):
        return questions.profile(written(tmp_path / "trace.json", events, *gpus), home=demo.path, **flags)

    return of


def by_operation(answer):
    return {row["operation"]: row for row in answer.rows}


def graph(annotation, layer=LAYER):
    kernels = [*layer * 32, ("nvjet_d", 190)]
    return [
        event("user_annotation", annotation, 0, 9),
        event("cuda_runtime", "cudaGraphLaunch", 1, 1, correlation=1),
        *(event("kernel", name, 100 * at, us, correlation=1) for at, (name, us) in enumerate(kernels)),
    ]


def test_only_a_gap_beyond_a_traces_usual_one_is_slow(demo):
    slow, sound, other = demo.run("profile", demo.path / "trace.json", "-f", "json").json
    assert [row["verdict"] for row in (slow, sound, other)] == ["slow", "as_expected", "unknown"]
    assert (slow["axes"]["n"], slow["calls"], slow["total_ns"], other["expected_ns"]) == (14336, 4, 2_080_000, None)
    assert sound["latency_ns"] > sound["expected_ns"] and not sound["saving_ns"]


def test_the_answer_starts_with_the_span_and_the_summary_can_be_drawn(demo, tmp_path):
    done = demo.run("profile", demo.path / "trace.json", "--summary", "--plot", tmp_path / "split.svg")
    assert done.out.startswith("The GPU's span is") and "idle" in (tmp_path / "split.svg").read_text()
    rows = demo.run("profile", demo.path / "trace.json", "--summary", "-f", "json").json
    assert {row["category"]: row["total_ns"] for row in rows}["gemm"] == 4 * 586_000


def test_a_trace_that_names_no_gpu_asks_for_one(profile):
    with pytest.raises(UsageError, match="--gpu"):
        profile(gemm(0, 900), "")
    assert profile(gemm(0, 900), "", gpu="h100").rows[0]["verdict"] == "slow"


def test_a_bound_makes_no_kernel_slow(profile):
    events = [*gemm(0, 9000), *call("aten::_softmax", 10_000, 9000, [[8192, 8192]])]
    rows = by_operation(profile(events, "AMD Instinct MI300X"))
    assert {row["verdict"] for row in rows.values()} == {"unknown"}
    assert rows["aten::mm"]["bound_ns"] == pytest.approx(2 * 1024 * 4096 * 4096 / 1307e3, rel=0.1)
    assert rows["aten::_softmax"]["bound_ns"] == pytest.approx(2 * 2 * 8192 * 8192 / 5300, rel=0.1)


def test_a_time_that_beats_the_peak_gets_no_verdict(profile):
    (row,) = profile(gemm(0, 3)).rows
    assert row["verdict"] == "unknown" and "faster than the GPU's peaks" in row["reason"]


def test_an_fp8_gemm_that_loses_to_bf16_is_not_as_expected(profile):
    (wide,) = profile(gemm(0, 66, m=4096)).rows
    events = gemm(0, 1.1 * wide["expected_ns"] / 1e3, m=4096, name="aten::_scaled_mm", dtype="c10::Float8_e4m3fn")
    assert profile(events).rows[0]["verdict"] != "as_expected"


def test_a_graph_is_matched_to_the_models_gemms_by_their_order(demo, profile):
    answer = profile(graph("step[DECODE bs=16]"), model=demo.path / "config.json", context=1000)
    rows = by_operation(answer)
    gemms = {(row["axes"]["n"], row["axes"]["k"]): row["latency_ns"] for row in answer.rows if row["family"] == "gemm"}
    assert gemms == {
        (6144, 4096): 20_000,
        (4096, 4096): 14_000,
        (28672, 4096): 80_000,
        (4096, 14336): 42_000,
        (65536, 4096): 190_000,
    }
    assert (rows["attention"]["calls"], rows["attention"]["axes"]["batch"]) == (32, 16)
    assert all(row["expected_ns"] for row in answer.rows)


def test_a_match_says_where_it_is_uncertain(demo, profile):
    model = demo.path / "config.json"
    rows = by_operation(profile(graph("step[DECODE bs=16]", [*LAYER, ("nvjet_e", 5)]), model=model))
    assert "161 GEMM kernels" in rows["gemms"]["doubt"] and "--context" in rows["attention"]["doubt"]
    assert {row["verdict"] for row in rows.values()} == {"unknown"}
    with pytest.raises(UsageError, match="--batch"):
        profile(graph("mine"), model=model)
    assert by_operation(profile(graph("mine"), model=model, batch=4))["qkv"]["axes"]["m"] == 4


def test_two_gpus_traces_are_joined_by_operation_and_shape(profile, tmp_path):
    before = [*gemm(0, 70), *gemm(100, 20, m=8), *gemm(200, 5, m=1), *launched(300, 9, "nvjet", "cudaGraphLaunch")]
    now = [*gemm(0, 40), *gemm(100, 90, m=8), *gemm(200, 7, m=2), *launched(300, 8, "Cijk_", "hipGraphLaunch")]
    rows = profile(now, B200, against=written(tmp_path / "old.json", before, H100)).rows
    assert [(row["axes"].get("m"), row["before_ns"], row["total_ns"]) for row in rows] == [
        (8, 20_000, 90_000),
        (1024, 70_000, 40_000),
        (2, None, 7_000),
        (1, 5_000, 0),
        (None, 9_000, 8_000),
    ]
