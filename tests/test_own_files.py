"""Reading what people's tools write. No build is needed for that."""

import json

import pytest

from tests.kwh import SHARED
from warehouse.errors import BadInputError, UsageError
from warehouse.own.files import cases_of
from warehouse.sources.local.case import Options
from warehouse.sources.local.documents import completed
from warehouse.sources.local.units import parse_unit

OWN = SHARED / "data" / "own"
HEAD = "operation,value,unit,n\n"


def read(content, **options):
    body = (
        json.dumps(content).encode()
        if isinstance(content, dict)
        else content.encode()
        if isinstance(content, str)
        else content
    )
    cases, options = cases_of("plot.csv", body, Options("p", **{"gpu": "G"} | options))
    return [completed(case, options) for case in cases]


def of(cases, *names):
    return [tuple(case[name] for name in names) for case in cases]


@pytest.mark.skipif(not OWN.is_dir(), reason="the reference data in ../shared is absent")
@pytest.mark.parametrize(
    ("name", "timed", "others", "value", "unit"),
    [
        ("sol-execbench/038-trial-1.jsonl", 16, 0, 0.006048, "ms"),
        ("sol-execbench/053-trial-2.jsonl", 12, 0, 0.0064475, "ms"),
        ("sol-execbench/079-incorrect.jsonl", 0, 2, None, "ms"), ("popcorn/mxfp4_mm.txt", 12, 0, 11.6, "us"),
        ("popcorn/moe_mxfp4.txt", 14, 0, 140, "us"), ("popcorn/mixed_mla.txt", 16, 0, 120, "us"),
        ("nvbench/test_ref.json", 88, 38, 1_003_471.6e-9, "s"),
        ("nvbench/throughput-2021.json", 2, 0, 264_787.4e-9, "s"),
        ("nvbench/lz4_run1.json", 2, 0, 0.04884859, "s"), ("google-benchmark/memcpy.json", 130, 0, 15_499, "ns"),
        ("google-benchmark/sgemm.json", 90, 0, 7883, "ns"), ("google-benchmark/fib.json", 2, 0, 215, "ns"),
        ("google-benchmark/made-1.9.5.json", 6, 3, 15.7115, "us"),
        ("triton/layer-norm-backward.csv", 60, 0, 261.4468, "GB/s"),
        ("triton/pdl-performance.csv", 10, 0, 2964.1, "GB/s"),
        ("triton/softmax-performance.csv", 588, 0, 2.064134, "GB/s"),
        ("cutlass/www.gemm.csv", 1200, 10, 0.133414, "ms"),
        ("cutlass/4096x5120x4096.gemm.csv", 2015, 0, 0.770533, "ms"),
    ],
)  # fmt: skip
def test_real_files_give_their_counts_and_values(name, timed, others, value, unit):
    cases = read((OWN / name).read_bytes(), unit="GB/s")
    values = [case["value"] for case in cases if case["status"] == "passed"]
    assert (len(values), len(cases) - len(values)) == (timed, others)
    assert (next(iter(values), None), cases[0]["unit"]) == (value and pytest.approx(value, rel=1e-4), unit)


def test_a_plain_csv_is_read_as_people_save_it():
    saved = (
        "My runs\n\nOperation;Value;Unit;Block Size;At\r\nrmsnorm;1.234,5;µs;1.024;24.03.2026\r\nrmsnorm;;µs;2.048;\r\n"
    )
    first, second = read(saved.encode("cp1252"))
    assert (first["value"], first["unit"], first["at"]) == (1234.5, "us", "2026-03-24T00:00:00")
    assert (first["family"], first["axes"]) == ("norm", {"kind": "rms_norm", "block_size": 1024})
    assert (second["status"], second["value"]) == ("failed", None)


def test_eval_output_is_found_amid_other_lines():
    log = """compiling
benchmark-count: 2
benchmark.0.spec: m: 4; seed: 1
benchmark.0.runs: 100
benchmark.0.mean: 1.25e4
benchmark.0.err: 20.0
benchmark.1.spec: m: 8; seed: 2
benchmark.1.status: fail
check: fail"""
    assert of(read(log), "axes", "value", "margin", "status", "operation") == [
        ({"m": 4, "seed": 1}, 12500, 40, "passed", "p"), ({"m": 8, "seed": 2}, None, None, "failed", "p"),
    ]  # fmt: skip


def test_popcorn_keeps_its_modes_apart_and_leaves_out_tests_and_the_secret_run():
    report = """"**B200 on Modal ✅ success**
* GPU: `NVIDIA B200`
## ✅ Passed 1/1 tests:
❌ m: 1 failed testing:
## Benchmarks:
```
m: 4
 ⏱ 1.5 ms
 ⚡ 900 µs 🐌 2 ms
## Ranked Benchmark:
m: 4
 ⏱ 12.6 ± 0.03 µs
❌ m: 8 failed testing:
```","**B200 on Modal (secret) ✅ success**
m: 4
 ⏱ 1 ns"""
    assert of(read(report, gpu=None), "protocol", "value", "unit", "gpu") == [
        ({"mode": "benchmark"}, 1.5, "ms", "NVIDIA B200"), ({"mode": "leaderboard"}, 12.6, "us", "NVIDIA B200"),
        ({"mode": "leaderboard"}, None, "ns", "NVIDIA B200"),
    ]  # fmt: skip
    runs = [{"mode": "leaderboard", "secret": s, "runner": "B200", "score": 0.0066 + s, "passed": True} for s in (0, 1)]
    printed = "Geomean score (public) on B200: 0.0066 s\n" + json.dumps({"leaderboard": "trimul", "runs": runs})
    assert of(read(printed), "operation", "value", "unit") == [("trimul", 0.0066, "s")]


def test_nvbench_gives_cold_times_by_device_and_keeps_skipped_states():
    def summary(tag, value):
        return {"tag": tag, "data": [{"name": "value", "value": value}]}

    timed = [summary("nv/batch/time/gpu/mean", "1"), summary("nv/cold/time/gpu/mean", "0.002")]
    timed += [summary("nv/cold/time/gpu/stdev/relative", "inf"), summary("nv/cold/sample_size", "4")]
    states = [
        {"device": 1, "axis_values": [{"name": "Elements{io}", "value": "65536"}], "summaries": timed},
        {"device": 1, "axis_values": None, "summaries": None, "is_skipped": True},
    ]
    devices = [{"id": 0, "name": "Unused"}, {"id": 1, "name": "Used"}]
    assert of(
        read({"devices": devices, "benchmarks": [{"name": "b", "states": states}]}, gpu=None),
        "gpu",
        "axes",
        "value",
        "margin",
        "status",
    ) == [
        ("Used", {"elements": 65536}, 0.002, None, "passed"),
        ("Used", {}, None, None, "skipped"),
    ]


def test_aggregates_are_not_runs_unless_they_are_all_there_is():
    names = {"a/64/m:8/manual_time": 1, "a/64/m:8/manual_time_mean": 2, "a/64/m:8/manual_time_stddev": 3, "row_mean": 4}
    names |= {"b/iterations:10_mean": 5, "b/iterations:10_stddev": 6, "b_BigO": 7}
    entries = [{"name": name, "real_time": time, "time_unit": "us"} for name, time in names.items()]
    entries.append({"name": "c", "real_time": 9, "time_unit": "ns", "error_occurred": True})
    assert of(read({"benchmarks": entries}), "operation", "axes", "value") == [
        ("a", {"arg0": 64, "m": 8}, 1), ("row_mean", {}, 4), ("c", {}, None), ("b", {}, 5),
    ]  # fmt: skip


def test_a_triton_files_first_column_is_its_axis_unless_more_are_named():
    sheet = "M,N,Triton\n1024.000000,8.000000,261.5\n"
    assert of(read(sheet, unit="TFLOPS"), "implementation", "value") == [("N", 8), ("Triton", 261.5)]
    assert of(read(sheet, unit="TFLOPS", axes=["n"]), "operation", "axes", "metric") == [
        ("plot", {"m": 1024, "n": 8}, "throughput")
    ]
    assert of(read(sheet.replace("Triton", "Triton (Time (ms))")), "implementation", "unit") == [("Triton", "ms")]


def test_cutlass_failures_have_no_time():
    console = """Problem ID: 1
CSV Results:

Problem,Provider,OperationKind,Operation,Disposition,m,n,k,A,B,C,beta,split_k_slices,batch_count,Runtime
1,CUTLASS,gemm,k,not_verified,8,16,32,f16:row,f16:column,f32:row,0,2,1,0.25
1,CUTLASS,gemm,k,failed,8,16,32,f16:row,f16:column,f32:row,0,1,1,0
"""
    timed, failed = read(console)
    assert timed["axes"] == {"batch": 1, "m": 8, "n": 16, "k": 32, "layout": "row,column,row"}
    assert of([timed, failed], "implementation", "value", "status", "dtype", "output_dtype", "place") == [
        ("k split_k_slices=2", 0.25, "passed", "fp16", "fp32", "line 5"),
        ("k", None, "failed", "fp16", "fp32", "line 6"),
    ]


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (HEAD + "a,1,us,1\na,fast,us,2", {}, 'line 3: "fast" under value is no number'),
        (HEAD + "a,-1,us,1", {}, "line 2: its value, -1, is below 0"),
        (HEAD + "a,1,us", {}, "line 2: the row has 3 cells"),
        (HEAD + "a,1,furlongs,1", {}, 'line 2: the unit "furlongs"'),
        (HEAD + ",1,us,1", {}, "line 2: its operation is empty"),
        (HEAD, {}, "holds no result"),
        ("operation,time\na,1", {}, 'no column "value"'),
        ("operation,value,unit,at\na,1,us,soon", {}, 'line 2: "soon" is no time'),
        (HEAD + "a,1,us,1", {"gpu": None}, "--gpu"),
        ("N,Triton\n1,2", {}, "--unit"),
        ("Triton,N\n1.5,2", {"unit": "ms"}, "Name the axis with --axis"),
        ("N,Triton\n1,2\n#DIV/0!,3", {"unit": "ms"}, 'line 3: "#DIV/0!" under N is no size'),
        ("N,Triton\n1,2", {"axes": ["M"]}, '--axis names "M"'),
        ('{"workload": {"tolerance": {}}}\n{"cut', {}, "line 1: it has no 'evaluation'"),
        ('{"benchmarks": [\n{"name": ', {}, "line 2"),
        ('{"benchmarks": [{"name": "a", "time_unit": "ns"}]}', {}, "benchmark 1: it has no 'real_time'"),
        ('{"definition": "a", "workload": {}}', {}, "kwh ingest flashinfer"),
        ("Dear diary", {}, "--as"),
        ("", {}, "it is empty"),
        ("x", {"format": "excel"}, "--as takes"),
    ],
)
def test_what_cannot_be_read_or_assumed_is_named(content, options, words):
    with pytest.raises((BadInputError, UsageError)) as raised:
        read(content, **options)
    assert words in str(raised.value)


def test_units_tell_the_metric():
    spelt = ["msec", "GFLOPs", "GiB/sec", "tokens per second", "MB", "Gb/s", "cycles"]
    assert [unit and tuple(unit) for unit in map(parse_unit, spelt)] == [
        ("latency", "ms", None),
        ("throughput", "GFLOP/s", None),
        ("bandwidth", "GiB/s", None),
        ("rate", "1/s", "tokens"),
        ("peak_memory", "MB", None),
        None,
        None,
    ]
