"""Reading what people's tools write. No build is needed for that."""

import json
import subprocess
import sys

import pytest

from tests.kwh import SHARED
from warehouse.errors import BadInputError, UsageError
from warehouse.sources.local.case import Options
from warehouse.sources.local.documents import completed, document, split
from warehouse.sources.local.files import cases_of, content_of
from warehouse.sources.local.units import parse_unit

OWN = SHARED / "data" / "own"
HEAD = "operation,value,unit,n\n"


def read(content, notices=None, **options):
    body = (
        json.dumps(content).encode()
        if isinstance(content, dict)
        else content.encode()
        if isinstance(content, str)
        else content
    )
    cases, options = cases_of("plot.csv", body, Options("p", **{"gpu": "G"} | options), notices)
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


def test_a_triton_files_sizes_are_its_axes():
    sheet = "M,N,Triton\n1024.000000,8.000000,261.5\n"
    assert of(read(sheet, unit="TFLOPS"), "implementation", "value") == [("Triton", 261.5)]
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
        ("rows,width,took\n1,2,3.5", {"unit": "ms"}, "its format is not known"),
        ("N,split,Triton\n1,2,3.5", {"unit": "ms"}, "split could be an axis or an implementation"),
        ("m,time_us,cpu_time_us,mean_ms\n1,2,3,4", {"operation": "a"}, "any of time_us, mean_ms could be the value"),
        ("operation,value,unit,iters\na,1,us,10\na,9,us,90", {}, "--axis iters"),
        ("operation\tvalue\tunit\na\t3.375\tus", {}, "--decimal point"),
        (HEAD + "a,1,us,1", {"ignored": ["m"]}, '--ignore names "m"'),
        (HEAD.encode() + "µ,1,us,1".encode() + b"\x81", {}, "--encoding"),
        ("operation,value,unit,at\na,1,us,2026-03-14 10:30 IST", {}, "is no time"),
        ("operation,value,unit,at\na,1,us,March 2026", {}, "is no time"),
        ("operation,value,unit,at\na,1,us,14 March 10 am", {}, "is no time"),
        (
            "Benchmark,Device,Device Name,Skipped,GPU Time (sec)\nb,0,G,No,1e-6",
            {},
            "NVBench's CSV. Run it with `--json",
        ),
        ('name,iterations,real_time,cpu_time,time_unit\n"b/8",5,1,1,us', {}, "Google Benchmark's CSV"),
        ("Benchmark    Time     CPU   Iterations\nb/8   1,5 ns  1,5 ns  5", {}, "Google Benchmark's console"),
        ('"**B200 on Modal ✅ success**\n> ❌ Compilation failed\nf(a, b, c)"', {}, "the run crashed"),
        ({"leaderboard": "b", "runs": [{"mode": "test", "passed": True, "secret": False}]}, {}, "--mode leaderboard"),
        ("test-count: 1\ntest.0.status: pass\ncheck: pass", {}, "test mode"),
        (",,,,\n" * 40_000 + HEAD, {}, "its format is not known"),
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


CUTLASS = "Problem,OperationKind,Operation,Disposition,m,n,k,A,B,C,D,Runtime\n"
DENSE = "1,gemm,dense,passed,{},64,64,f16:row,f16:column,f16:row,f16:row,0.5\n"
FP4 = "1,block_scaled_gemm,sm100_ue8m0xe2m1,passed,8,8,8,fe2m1:row,fe2m1:column,void:row,bf16:row,0.25\n"
GOOGLE = {"name": "b/8", "run_type": "iteration", "real_time": 3, "time_unit": "us", "family_index": 4}
BY_EVAL = (
    "benchmark-count: 3\nbenchmark.0.spec: m: 1\nbenchmark.0.mean: 5.0\nbenchmark.1.spec: m: 2\nbenchmark.1.mean: 1"
)
READABLE = {
    "blocks": (
        "".join(f"====\nCSV Results:\n\n{CUTLASS}{row}\n" for row in (DENSE.format(1), DENSE.format(2), FP4))
        + "Problem ID: 1",
        {},
        ("family", "dtype", "value"),
        [("gemm", "fp16", 0.5), ("gemm", "fp16", 0.5), ("gemm", "mxfp4", 0.25)],
        "ends before",
    ),
    "max": (
        "N,a,a-min,a-max,jit-max-tuned\n8.000000,1.5,1.25,1.75,2.5",
        {"unit": "ms"},
        ("implementation",),
        [("a",), ("jit-max-tuned",)],
        "Left out a-min, a-max",
    ),
    "time": (
        "M,K,Latency (ms),tflops\n8,16,2.5,1",
        {"operation": "a"},
        ("axes", "value", "unit"),
        [({"m": 8, "k": 16}, 2.5, "ms")],
        "Took Latency (ms) for the value",
    ),
    "statistics": (
        "operation,n,value,unit,std_ns,min,iterations\na,8,10,us,400,9,16",
        {},
        ("axes", "margin", "sample_count"),
        [({"n": 8}, pytest.approx(0.2), 16)],
        "Kept std_ns, min, iterations outside the case",
    ),
    "named": (
        "operation,max,host,value,unit\na,8,box,1,us",
        {"axes": ["max"], "ignored": ["Host"]},
        ("axes",),
        [({"max": 8},)],
        "",
    ),
    "zones": (
        "operation,value,unit,at\na,1,us,2026-05-02 12:00 UTC-3\na,1,us,Sat May 02 2026 12:00:00 GMT+0530 (IST)\n"
        "a,1,us,1777723200.5\na,1,us,2 May 2026",
        {},
        ("at",),
        [
            ("2026-05-02T15:00:00+00:00",),
            ("2026-05-02T06:30:00+00:00",),
            ("2026-05-02T12:00:00.500000+00:00",),
            ("2026-05-02T00:00:00",),
        ],
        "",
    ),
    "compact date": ("operation,value,unit,at\na,1,us,02May2026", {}, ("at",), [("2026-05-02T00:00:00",)], ""),
    "shapes": (
        'operation,shape,pair,n,value,unit\na,"256,256",3 12,"16,384",1.5,us',
        {},
        ("axes",),
        [({"shape": "256,256", "pair": "3 12", "n": 16384},)],
        "",
    ),
    "mark": ("operation\tvalue\tunit\na\t3.375\tus", {"decimal": "point"}, ("value",), [(3.375,)], ""),
    "encoding": ((HEAD + "ядро,1,us,1").encode("cp1251"), {"encoding": "cp1251"}, ("operation",), [("ядро",)], ""),
    "windows": ((HEAD + "a,1,µs,1").encode("cp1252"), {}, ("unit",), [("us",)], "Windows-1252"),
    "units": (
        HEAD + "a,1,mseconds,1\na,1,us/call,1\na,null,s per iter,1",
        {},
        ("value", "unit"),
        [(1, "ms"), (1, "us"), (None, "s")],
        "",
    ),
    "cut": (BY_EVAL, {}, ("value",), [(5,), (None,)], "2 of 3 cases are missing"),
    "local": (
        "Running 1 benchmarks...\n  Benchmark 0: 0.0070 ms (min=0.0, max=0.1)  {'m': [1, 2], 'kind': 'x'}\n",
        {},
        ("axes", "value"),
        [({"m": "[1, 2]", "kind": "x"}, 7000)],
        "",
    ),
    "banner": (
        "Running ./b\n"
        + json.dumps({"benchmarks": [GOOGLE | {"x": 0}, GOOGLE | {"family_index": 5}]}).replace(": 0", ": -nan"),
        {},
        ("axes",),
        [({"arg0": 8},), ({"arg0": 8, "registration": 2},)],
        "",
    ),
}


@pytest.mark.parametrize("name", READABLE)
def test_what_tools_and_people_write_is_read_and_nothing_is_dropped_in_silence(name):
    content, options, columns, expected, notice = READABLE[name]
    assert of(read(content, notices := [], **options), *columns) == expected
    assert notice in " ".join(notices) if notice else not notices


def test_a_stored_file_is_read_although_a_new_one_would_be_asked_about():
    stored = document(b"N,split,Triton\n1,2,3.5", Options("p", "triton", "G", unit="ms"))
    assert b"encoding" not in stored  # Or a file that an earlier release added would land again.
    assert [json.loads(record.text)["implementation"] for record in split("results", stored)] == ["split", "Triton"]


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(1 << 36)
    with pytest.raises(BadInputError, match="limit of 32 MiB"):
        content_of(tmp_path / "huge.csv")


def test_pytest_benchmarks_own_json_is_read(tmp_path):
    (tmp_path / "test_a.py").write_text(
        "import pytest\n"
        "@pytest.mark.parametrize('n', [10, 1000])\n"
        "def test_total(benchmark, n):\n"
        "    benchmark.pedantic(sum, (range(n),), rounds=5)\n"
    )
    command = [sys.executable, "-m", "pytest", "-p", "pytest_benchmark.plugin", "--benchmark-json=out.json"]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, env=environment)
    written = (tmp_path / "out.json").read_bytes()
    assert of(read(written), "operation", "axes", "value", "unit", "sample_count") == [
        ("total", {"n": n}, each["stats"]["median"], "s", 5)
        for n, each in zip((10, 1000), json.loads(written)["benchmarks"], strict=True)
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_file_reads_the_same_in_each_usual_encoding(encoding):
    assert of(read(("Größen\n" + HEAD + "é,1,µs,1").encode(encoding)), "operation", "unit") == [("é", "us")]


@pytest.mark.parametrize(
    ("body", "operation"),
    [
        ((HEAD + "核,1,us,1").encode("utf-16-le"), "核"),
        ((HEAD + "核,1,us,1").encode("utf-16-be"), "核"),
        (HEAD.encode() + b"a\x81,1,us,1", "a\ufffd"),
    ],
)
def test_a_stored_file_is_read_in_whatever_encoding_an_earlier_release_accepted(body, operation):
    (record,) = split("results", document(body, Options("p", "csv", "G")))
    assert json.loads(record.text)["operation"] == operation
