"""Reading nccl-tests, nsys, rocprof and ncu."""

import re

import pytest

from tests.profilers import nccl_log, nsys_summary
from tests.unit.test_own_files import OWN, of, read
from tests.unit.test_own_guesses import refusal

TIMES = {0: 9.0, 2**20: 30.0, 2**30: 4000.0}
LOG = nccl_log(TIMES)
ROCPROF = (
    '"Name","Calls","TotalDurationNs","AverageNs","Percentage"\n"scale<4>(float*, int) [clone .kd]",2,9601,4800.5,100\n'
)
NCU_LONG = """==PROF== Connected to process 12 (./a.out)
result: "ok", 3
"ID","Process ID","Kernel Name","Metric Name","Metric Unit","Metric Value"
"0","12","scale(float *, int)","Elapsed Cycles","cycle","6,720"
"0","12","scale(float *, int)","Duration","{unit}","{value}"
"""
NCU_WIDE = '"ID","Process ID","Kernel Name","gpu__time_duration.sum"\n"","","","{unit}"\n"0","12","scale","{value}"\n'


@pytest.mark.parametrize(
    "log",
    [
        LOG,
        re.sub("(?m)^", " 0: ", LOG),
        LOG.replace("  root", "").replace("  -1", ""),
        LOG.replace("sum  -1  30", "sum  -1a:1:2 [0] NCCL INFO Connected all rings\n  30"),
        "a:1:2 [0] NCCL INFO Channel 00/24 : 0 1 2 3\n" * 3000 + LOG,
        LOG.replace("#    size", "\x1b[32m#    size\x1b[0m").replace("\n", "\r\n"),
    ],
    ids=["plain", "slurm", "no root", "message in a row", "long preamble", "coloured"],
)
def test_nccl_tests_gives_the_time_out_of_place_of_each_size_but_zero(log):
    assert of(read(log, gpu=None), "gpu", "axes", "value", "unit") == [
        ("NVIDIA H200", {"kind": "all_reduce", "gpus": 8, "bytes": size}, TIMES[size], "us") for size in (2**20, 2**30)
    ]


def test_a_log_that_does_not_name_its_collective_asks_and_checks_the_answer():
    log = nccl_log(TIMES, named=None)
    assert "Give --operation" in refusal(log)
    assert "bus bandwidth" in refusal(log, operation="all_gather")
    assert read(log, operation="AllReduce")[0]["axes"]["kind"] == "all_reduce"


def test_several_hosts_are_another_case_and_wrong_values_are_no_time():
    assert read(nccl_log(TIMES, hosts="aabb"))[0]["axes"] == {
        "kind": "all_reduce",
        "gpus": 4,
        "nodes": 2,
        "bytes": 2**20,
    }
    assert of(read(nccl_log(TIMES, wrong=3)), "status", "value")[0] == ("failed", None)


@pytest.mark.parametrize(
    "content",
    [
        nsys_summary(9000),
        f"Processing [a.sqlite] with [kern_sum.py]...\n{nsys_summary(9000)}\nProcessing [a.sqlite]\nA,B\n1,2\n",
        nsys_summary(9000) + "100.0,1400000,200,14000.0,,,Total\n%,-,-,-,-,-,\n",
    ],
    ids=["plain", "among reports", "total"],
)
def test_nsys_gives_each_kernels_mean_and_no_axis(content):
    assert of(read(content), "operation", "axes", "value", "unit") == [
        ("mine::scale", {}, 9000, "ns"),
        ("add_bias", {}, 5000, "ns"),
    ]


@pytest.mark.parametrize("given", [None, "nsys"])
def test_rocprof_gives_each_kernels_mean(given):
    assert of(read(ROCPROF, format=given), "operation", "value", "timer") == [("scale", 4800.5, "rocprof")]


@pytest.mark.parametrize("layout", [NCU_LONG, NCU_WIDE], ids=["long", "wide"])
@pytest.mark.parametrize(
    ("unit", "value", "expected"),
    [
        ("ns", "406,240", (406_240, "ns")),
        ("nsecond", "406.240", (406_240, "ns")),
        ("usecond", "1,406.24", (1406.24, "us")),
    ],
)
def test_ncu_gives_a_launchs_duration_under_its_own_timer(layout, unit, value, expected):
    found = read(layout.format(unit=unit, value=value))
    assert of(found, "operation", "timer", "value", "unit") == [("scale", "ncu", *expected)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Start (ns),Duration (ns),CorrId,GrdX,Name\n1,2,3,4,a", "cuda_gpu_kern_sum"),
        ("Time (%),Total Time (ns),Num Calls,Avg (ns),Name\n1,2,3,4,cudaMalloc", "cuda_gpu_kern_sum"),
        (nsys_summary(9000).replace("add_bias", ""), "line 3: its time has no kernel's name"),
        ('"Index","KernelName","gpu-id","queue-id","DurationNs"\n1,a,0,0,5', "single launches"),
        (ROCPROF.replace("scale<4>(float*, int) [clone .kd]", "hipMemcpy"), "the runtime's calls"),
        (NCU_LONG.replace("Duration", "Waves"), "no Duration"),
        ("\n".join(line for line in LOG.splitlines() if "Rank" not in line), "Rank lines"),
    ],
    ids=range(7),
)
def test_other_output_of_these_tools_is_refused_with_its_cause(content, cause):
    assert cause in refusal(content)


@pytest.mark.skipif(not OWN.is_dir(), reason="the reference data in ../shared is absent")
def test_the_real_files_give_their_known_times():
    for name, us in {"allreduce": 8159.5, "allgather": 4413.4}.items():
        cases = read((OWN / "nccl-tests" / f"a100-{name}.log").read_bytes(), operation=name)
        assert [case["value"] for case in cases if case["axes"]["bytes"] == 2**30] == [us]
    assert of(read((OWN / "ncu" / "cublaslt.log").read_bytes()), "value", "unit") == [(406_240, "ns")]
