"""What a reader must not take for an axis, for a time, or for Triton's."""

import json

import pytest

from tests.kwh import SHARED
from tests.unit.test_own_files import of, read
from warehouse.errors import BadInputError, UsageError
from warehouse.sources.local.case import Options
from warehouse.sources.local.documents import document, split

CASES = SHARED / "data" / "cases-0.3.0" / "readers"
needs_cases = pytest.mark.skipif(not CASES.is_dir(), reason="the reference data in ../shared is absent")


def refusal(content, **options):
    with pytest.raises((BadInputError, UsageError)) as raised:
        read(content, **options)
    return str(raised.value)


def history(column, *cells):
    rows = [f"a,{mask},1,us,{commit},{cell}" for commit, cell in zip("xyz", cells, strict=False) for mask in "yn"]
    return "\n".join([f"operation,mask,value,unit,commit,{column}", *rows])


@pytest.mark.parametrize(
    ("column", "cells"),
    [("zz", [7, 8, 9]), ("box", ["p", "q", "p"]), ("when", ["2026-12-01T10:00:00Z"]), ("host", ["p"]), ("tok/s", [5])],
)
def test_a_column_that_describes_the_run_or_its_speed_is_a_label(column, cells):
    cases = read(history(column, *cells), notices := [])
    assert {tuple(case["axes"]) for case in cases} == {("mask",)} and f"Kept {column} outside" in notices[0]
    assert all(len(case["axes"]) == 2 for case in read(history(column, *cells), axes=[column]))


def test_a_size_that_follows_the_commit_is_asked_about_and_a_constant_stays_an_axis():
    assert "Give --axis n if it is a size, or else --ignore n" in refusal(history("n", 1, 2))
    assert read(history("layout", "row", "row"))[0]["axes"] == {"mask": "y", "layout": "row"}


def test_a_stored_file_keeps_the_axes_that_it_was_added_with():
    record, *_ = split("results", document(history("zz", 7, 8).encode(), Options("p", "csv", "G")))
    assert json.loads(record.text)["axes"] == {"mask": "y", "zz": 7}


@pytest.mark.parametrize("column", ["speedup", "Triton-speedup", "of peak (%)", "ratio", "calls", "gflops", "GB/s"])
@pytest.mark.parametrize("label", ["", " (ms)"])
def test_what_is_no_time_is_left_out_of_a_triton_file(column, label):
    sheet = f"N,batch_count,Triton{label},{column}\n8,2,1.5,0.847\n16,2,2.5,0.9"
    cases = read(sheet, notices := [], format="triton", unit="ms", axes=["batch_count"])
    assert of(cases, "axes", "value") == [({"n": 8, "batch_count": 2}, 1.5), ({"n": 16, "batch_count": 2}, 2.5)]
    assert f"Left out {column}" in notices[0]


def test_a_rate_lands_as_a_rate():
    assert of(read("N,Triton-tflops\n8,1.5", unit="TFLOP/s"), "value", "metric") == [(1.5, "throughput")]
    assert of(read("m,time_us,tflops_s\n8,2,3", operation="a"), "axes", "value") == [({"m": 8}, 2)]


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("Metric,Value\nOutput Throughput (tokens/sec),750", {}, "is no time, and would land in ms"),
        ("metric,value\nlatency,1\nRequest Count,100", {}, 'line 3: "Request Count" is no time'),
        ("metric,value\nDuration (sec),30", {}, "would land in ms"),
        ("n,Value (%)\n1,85", {}, "is no time"),
        ("n,tflops_s\n1,85", {}, "is no time"),
        ("N,speedup\n1,1.5", {"format": "triton"}, "no column of times"),
        ("N,mine_us\n1,1.5", {"format": "triton"}, "mine_us would land in ms"),
        ("N,torch,mine\n1.0,1.5,2.5", {"axes": ["N"]}, "its format is not known"),
        ("share,Total (ns),Name\n80.0,2000,a", {}, "its format is not known"),
    ],
)
def test_what_would_land_in_a_unit_that_is_not_its_own_is_refused(content, options, words):
    assert words in refusal(content, unit="ms", operation="a", **options)


@pytest.mark.parametrize("given", ["csv", "triton"])
@pytest.mark.parametrize(
    ("tool", "header"),
    [
        ("nsys", "Time (%),Total Time (ns),Instances,Avg (ns),Name"),
        ("nsys", " Time(%)  Total Time (us)  Num Calls  Average  Name"),
        ("nsys", "Start (ns),Duration (ns),CorrId,GrdX,Name"),
        ("ncu", '"ID","Process ID","Kernel Name","gpu__time_duration.sum"'),
        ("ncu", "==PROF== Connected to process 12 (./a.out)"),
        ("ncu", "Kernel Name,Metric Name,Metric Unit,Metric Value"),
        ("rocprof", '"Name","Calls","TotalDurationNs","AverageNs","Percentage"'),
        ("rocprof", '"Index","KernelName","gpu-id","queue-id","DurationNs"'),
        ("rocprof", '"Kind","Agent_Id","Kernel_Name","Correlation_Id","Start_Timestamp"'),
        ("aiperf", "Metric,avg,min,max,p99"),
        ("aiperf", '{\n  "request_throughput": {\n    "unit": "requests/sec",'),
    ],
)
def test_a_profilers_output_cannot_pass_for_a_plain_table(tool, header, given):
    assert tool in refusal(f"{header}\n1,2,3,4,5", format=given, unit="ms", operation="a")


@pytest.mark.parametrize(
    "content",
    [
        "(B, H, S, D);a-latency;b-latency;b-speedup\n(1, 2, 3, 4);0.25;CUDA OOM;\naverage;0.25;;\n",
        '"(B, H, S, D)",a-tflops,a-latency,b-latency\n"(1, 2, 3, 4)",9,0.25 (±1.50%),\n',
        "a-latency;b-latency;(B, H, S, D)\r\n0,25;;(1, 2, 3, 4)\r\n",
    ],
)
def test_tritonbench_gives_its_latencies_in_ms(content):
    sizes = {"b": 1, "h": 2, "s": 3, "d": 4}
    cases = read(content, unit="us")
    assert of(cases, "axes", "implementation", "value", "unit") == [(sizes, "a", 0.25, "ms"), (sizes, "b", None, "ms")]


def test_hipblaslt_bench_gives_each_problems_fastest_solution():
    def solution(index, m, us, beta=0):
        names = "transA,transB,batch_count,m,n,k,beta,lda,a_type,b_type,d_type,hipblaslt-Gflops,us"
        return f"[{index}]:{names}\n    T,N,1,{m},16,32,{beta},32,f8_r,f8_r,bf16_r,1e+06,{us}\n"

    device = "(Target device ID is 1)\nDevice ID 0 : Other gfx90a\nDevice ID 1 : AMD Instinct MI300X gfx942:xnack-\n"
    log = device + solution(0, 8, 9) + solution(1, 8, 7) + "Winner: \n" + solution(1, 8, 7) + solution(0, 64, 20, 1)
    shape = {"batch": 1, "n": 16, "k": 32, "layout": "TN"}
    assert of(read(log, gpu=None), "gpu", "dtype", "axes", "value") == [
        ("AMD Instinct MI300X", "fp8_e4m3", shape | {"m": 8}, 7),
        ("AMD Instinct MI300X", "fp8_e4m3", shape | {"m": 64, "beta": 1}, 20),
    ]
    assert "13 names are followed by 12 values" in refusal(log.rpartition(",")[0])


@needs_cases
def test_the_reported_inputs_give_their_right_results():
    def case(name, *columns):
        return of(read((CASES / name).read_bytes(), unit="us"), *columns)

    assert case("date-column.csv", "axes") == [({"n": 4096},)] * 3
    assert case("run-columns.csv", "axes") == [({"n": 4096},), ({"n": 8192},)] * 2
    assert case("tritonbench.csv", "axes", "value", "unit") == [
        (dict.fromkeys("mnk", size), ms, "ms")
        for size, ms in [(256, 0.0061), (256, 0.0072), (4096, 0.19), (4096, 0.21)]
    ]
    gemm = dict.fromkeys("mnk", 4096) | {"batch": 1, "layout": "TN"}
    assert case("hipblaslt-bench.log", "axes", "dtype", "value", "unit") == [(gemm, "bf16", 125, "us")]
    assert case("nsys-kern-sum.csv", "operation", "axes", "value", "unit")[0] == ("scale_rows", {}, 20_000, "ns")
    assert case("ncu-raw-page.csv", "value", "unit") == [(4800, "ns")]
    assert "Give --operation" in refusal((CASES / "nccl-tests.log").read_bytes())
