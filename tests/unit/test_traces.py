"""From a trace to its kernels, before anything is priced."""

import gzip
import json

import pytest

from warehouse.core import limits
from warehouse.errors import BadInputError
from warehouse.workloads.trace_events import read_trace
from warehouse.workloads.trace_kernels import traced_kernels


def event(cat, name, ts, dur, tid=1, **args):
    return {"ph": "X", "cat": cat, "name": name, "pid": 1, "tid": tid, "ts": ts, "dur": dur, "args": args}


def operation(name, ts, dur, dims, tid=1, scalars=()):
    inputs = {"Input Dims": dims, "Input type": ["c10::Half"] * len(dims), "Concrete Inputs": scalars}
    return event("cpu_op", name, ts, dur, tid, **inputs)


def launched(ts, us, name="kernel", launch="cudaLaunchKernel", cat="kernel", **args):
    return [event("cuda_runtime", launch, ts, 1, correlation=ts), event(cat, name, 999, us, correlation=ts, **args)]


REDUCED = {
    "Collective name": "allreduce",
    "In msg nelems": 512,
    "Out msg nelems": 512,
    "dtype": "Float",
    "Group size": 8,
}
EVENTS = [
    operation("aten::linear", 0, 50, [[8, 16]]),
    operation("aten::addmm", 5, 30, [[32], [8, 16], [16, 32]]),
    operation("aten::t", 6, 1, [[32, 16]]),
    operation("aten::other_thread", 9, 9, [[1]], tid=2),
    *launched(10, 1, cat="gpu_memset"), *launched(12, 2), *launched(14, 4),
    operation("aten::_flash_attention_forward", 60, 9, [[2, 99, h, 64] for h in (8, 2, 2)], scalars=["True"] * 9),
    *launched(61, 8),
    *launched(70, 16, "replayed", "hipGraphLaunch"),
    event("kernel", "early", 0, 32, correlation=7777),
    event("cpu_op", "aten::mm", 80, 5), *launched(81, 64),
    operation("triton_poi_fused_0", 90, 5, [[4]]), *launched(91, 128, "triton_poi_fused_0"),
    *launched(100, 256, "nccl", **REDUCED),
]  # fmt: skip
TRACE = json.dumps({"traceEvents": EVENTS[::-1], "deviceProperties": [{"id": 0, "name": "NVIDIA H200"}]}).encode()


@pytest.mark.parametrize("body", [TRACE, gzip.compress(TRACE), b"\xef\xbb\xbf" + TRACE], ids=["plain", "gzip", "bom"])
def test_all_gpu_time_goes_to_the_innermost_operation_or_says_why_not(tmp_path, body):
    (tmp_path / "trace").write_bytes(body)
    trace = read_trace(tmp_path / "trace")
    found = {each.kernel_us: each for each in traced_kernels(trace)}
    assert trace.gpu == "NVIDIA H200"
    assert (found[6].kernel.axes, found[6].copy_us, len(found[6].callers)) == (
        {"batch": 1, "m": 8, "n": 32, "k": 16},
        1,
        1,
    )
    assert [found[8].kernel.axes[name] for name in ("q_len", "heads", "kv_heads", "mask")] == [99, 8, 2, "causal"]
    assert [found[us].no_shape for us in (16, 32, 64, 128)] == ["graph", "no_launch", "no_record_shapes", "compiled"]
    assert found[256].kernel.axes == {"kind": "all_reduce", "gpus": 8, "bytes": 2048}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (TRACE[:700], "cut off"),
        (gzip.compress(TRACE)[:300], "cut off"),
        (gzip.compress(TRACE[:700]), "cut off"),
        (b"", "no traceEvents"),
        (b'{"hidden_size": 8}', "no traceEvents"),
        (b'{"traceEvents": []}', "no GPU kernel"),
        (b'{"traceEvents": [{"ph": "X", "cat": "kernel", "dur": "long"}]}', "event 1 cannot be read"),
        (TRACE + b" " * 10_000, "larger than the limit"),
        (gzip.compress(TRACE + b" " * 10_000), "larger than the limit"),
    ],
    ids=range(9),
)
def test_a_file_that_is_no_whole_trace_is_refused(tmp_path, monkeypatch, body, cause):
    monkeypatch.setattr(limits, "TRACE_BYTES", 10_000)
    (tmp_path / "trace").write_bytes(body)
    with pytest.raises(BadInputError, match=cause):
        read_trace(tmp_path / "trace")
