"""`kwh estimate`, and where else an estimate shows."""

import random
from itertools import product

import pytest

import warehouse
from tests.kwh import Kwh
from tests.sweeps import gemm, table, write

SHAPE = ("--gpu", "h200", "--dtype", "bf16", "n=4096", "k=4096")


def true_ms(m, n=4096, k=4096):
    return 0.004 + max(2 * m * n * k / 800e9, 2 * n * k / 4000e6)


def gemms(slowness):
    sizes = product((1, 16, 64, 128, 256, 512, 1024, 4096), (2048, 4096, 8192), (2048, 4096, 8192))
    return [gemm(m, true_ms(m, n, k) * slowness * (1 + 0.02 * (m * n // k % 3)), n=n, k=k) for m, n, k in sizes]


def experts(hidden):
    layer = {"moe_dtype": "bfloat16", "inter_size": 2048, "topk": 2, "num_experts": 8, "distribution": "balanced"}
    return [
        layer | {"hidden_size": hidden, "num_tokens": t, "moe_tp_size": 1, "moe_ep_size": 1, "latency": 0.1 + t / 1e3}
        for t in (1, 8, 64, 512)
    ]


@pytest.fixture(scope="module")
def home(once):
    def make(folder):
        spiked = [
            row | {"latency": 5.0} if row["m"] == 64 and row["n"] == row["k"] == 4096 else row for row in gemms(3)
        ]
        files = (
            table("gemm", *gemms(1))
            | table("gemm", *gemms(1.002), library="trtllm")
            | table("gemm", *gemms(1.5), library="vllm", version="0.9")
            | table("gemm", *spiked, library="vllm", version="0.10")
            | table("moe", *experts(4096), kernel_source="fused")
            | table("moe", *experts(2048), kernel_source="fused", version="2.0")
        )
        Kwh(folder / "home").land("aiconfigurator", write(folder / "files", files))
        # One's own timings are no library's, and their GPU's short name must not hide the libraries' GPU.
        (mine := folder / "mine.csv").write_text(
            "operation,gpu,dtype,m,n,k,value,unit\ngemm,H200,bf16,768,4096,4096,1,s"
        )
        warehouse.add(mine, project="mine", commit="c1", home=folder / "home")

    return Kwh(once("estimates", make) / "home")


def by_library(home, *arguments):
    return {row["library"]: row for row in home.run("estimate", *arguments, "-f", "json").json}


def test_each_library_answers_at_its_newest_version_with_what_it_rests_on(home):
    found = by_library(home, "matmul", "m=768", *SHAPE)
    assert [(name, row["version"]) for name, row in found.items()][-1] == ("vllm", "0.10")
    assert found["sglang"]["latency_ns"] == pytest.approx(true_ms(768) * 1e6, rel=0.08)
    assert [point["axes"]["m"] for point in found["sglang"]["rests_on"]] == [512, 1024]
    assert by_library(home, "gemm", "m=768", *SHAPE, "--version", "0.9")["vllm"]["version"] == "0.9"
    printed = home.run("estimate", "gemm", "m=768", *SHAPE).out
    assert "sglang and trtllm tie" in printed and "Assumed batch=1." in printed


def test_a_spike_is_estimated_from_its_neighbours(home):
    found = by_library(home, "gemm", "m=64", *SHAPE)
    assert (found["sglang"]["basis"], found["vllm"]["basis"]) == ("measured", "interpolated")
    assert found["vllm"]["latency_ns"] == pytest.approx(3e6 * true_ms(64), rel=0.1)


def test_an_older_version_answers_for_a_layer_that_only_it_timed(home):
    layer = ("moe", "--gpu", "h200", "--dtype", "bf16", "tokens=20", "intermediate=2048", "experts=8", "top_k=2")
    assert [by_library(home, *layer, f"hidden={size}")["sglang"]["version"] for size in (2048, 4096)] == ["2.0", "1.0"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["m=100000"], "too far from any measured shape. The table has m from 1 to 4,096"),
        (["m=8", "--gpu", "t4"], "These GPUs have one: NVIDIA H200"),
        (["m=8", "--gpu", "b200"], "`kwh refresh aiconfigurator --gpu b200` loads them"),
        (["m=8", "--dtype", "fp8"], "has the dtype fp8. These exist: bf16"),
        (["m=8", "--library", "cudnn"], "These exist: sglang, trtllm, vllm"),
        (["m=8", "bias=true"], "no table with bias=True"),
    ],
)
def test_without_data_there_is_a_reason_and_no_number(home, arguments, reason):
    for row in by_library(home, "gemm", *SHAPE, *arguments).values():
        assert row["latency_ns"] is None and reason in row["reason"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gemm", *SHAPE], "needs m."),
        (["gemm", "m=0", *SHAPE], "m takes one whole number"),
        (["gemm", "m=8", "q=1", *SHAPE], "not estimated by q"),
        (["attention", "batch=1"], "Name one, or give q_len"),
        (["gemm", "m=8", "n=8", "k=8"], "needs a gpu and a dtype"),
    ],
)
def test_an_incomplete_shape_is_asked_for(home, arguments, cause):
    done = home.run("estimate", *arguments)
    assert done.code == 2 and cause in done.err


def test_any_estimate_lies_in_its_range_and_under_the_peak(home, tmp_path):
    chance = random.Random(1)
    sizes = [[round(2 ** chance.uniform(low, 14)) for low in (0, 10, 10)] for _ in range(500)]
    lines = [f"gemm,h200,bf16,{m},{n},{k}" for m, n, k in sizes]
    (file := tmp_path / "shapes.csv").write_text("\n".join(["operation,gpu,dtype,m,n,k", *lines]))
    found = [row for row in home.run("estimate", "--shapes", file, "-f", "json").json if row["latency_ns"]]
    assert {row["basis"] for row in found} == {"interpolated", "extrapolated"} and len(found) > 1400
    for row in found:
        m, n, k = sizes[row["row"] - 1]
        least = max(2 * m * n * k / 989e3, (2 * (m * k + n * k + m * n) - 50 * 2**20) / 4800)
        assert least * 0.999999 <= row["low_ns"] <= row["latency_ns"] <= row["high_ns"]


def test_a_file_as_a_spreadsheet_saves_it_is_answered_row_by_row(home, tmp_path):
    text = (
        "My shapes\nOperation;GPU;M;N;K;Note\ngemm;H200;1.024;4096,00;4k;a\ngemm;H200;many;1;1;b\nconv;H200;1;1;1;c\n"
    )
    (file := tmp_path / "shapes.csv").write_text(text, encoding="utf-16", newline="\r\n")
    done = home.run("estimate", "--shapes", file, "--dtype", "bfloat16", "--library", "SGLang", "-f", "json")
    good, bad, unknown = done.json
    assert (good["row"], good["basis"], good["axes"]) == (1, "measured", {"m": 1024, "n": 4096, "k": 4096, "batch": 1})
    assert bad["reason"].startswith("Line 4: m takes") and '"conv" is not estimated' in unknown["reason"]
    assert "ignored: Note" in done.err
    assert 'no column "dtype"' in home.run("estimate", "--shapes", file).err


def test_the_curve_is_drawn_along_the_axis_that_is_left_out(home, tmp_path):
    done = home.run("estimate", "gemm", "m=100", *SHAPE[:-1], "--plot", tmp_path / "curve.svg")
    assert done.code == 0 and "<!-- k -->" in (tmp_path / "curve.svg").read_text()


def test_find_leads_with_the_estimate_and_keeps_it_out_of_its_rows(home):
    printed = home.run("find", "gemm", "m=700", *SHAPE, "--mine", "10ms").out
    assert printed.startswith("Estimate") and "loses" in printed and "harnesses differ" in printed
    assert {row["axes"]["m"] for row in home.run("find", "gemm", "m=700", *SHAPE, "-f", "json").json} == {512, 768}


def test_rank_sets_timings_of_no_board_against_the_best_library(home, tmp_path):
    rows = [(768, true_ms(768) * 0.8), (256, 1), (4096, 0.001), (10**6, 1000)]
    lines = [f"gemm,{m},4096,4096,{ms},ms" for m, ms in rows]
    (file := tmp_path / "mine.csv").write_text("\n".join(["operation,m,n,k,value,unit", *lines]))
    done = home.run("rank", file, "--gpu", "H200", "--dtype", "bf16", "-f", "json")
    assert [row["verdict"] for row in done.json] == ["wins", "loses", "impossible", None]
    assert (done.json[1]["library"], done.json[1]["basis"], done.json[1]["axes"]["m"]) == ("sglang", "measured", 256)
    assert "harnesses differ" in done.err
    assert "Yours wins on 1, loses on 1" in home.run("rank", file, "--gpu", "H200", "--dtype", "bf16").out
    assert "needs a gpu" in home.run("rank", file).err
