"""From a trace to its kernels, before anything is priced."""

import gzip
import io
import json
import random

import pytest

from tests.traces import B200, H100, body_of, call, event, gemm, launched, merged, operation, written
from warehouse.core import limits
from warehouse.errors import BadInputError
from warehouse.workloads.traces import stream
from warehouse.workloads.traces.categories import category_of
from warehouse.workloads.traces.events import read_trace
from warehouse.workloads.traces.operations import added_up, sort_work


def operations_in(path, notices=None):
    return added_up(sort_work(read_trace(path, notices)))


@pytest.fixture
def traced(tmp_path):
    return lambda events, *gpus: operations_in(written(tmp_path / "trace.json", events, *gpus))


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
TRACE = body_of(EVENTS[::-1], "NVIDIA H200")


@pytest.mark.parametrize("body", [TRACE, gzip.compress(TRACE), b"\xef\xbb\xbf" + TRACE], ids=["plain", "gzip", "bom"])
def test_all_gpu_time_goes_to_the_innermost_operation_or_says_why_not(tmp_path, body):
    (tmp_path / "trace").write_bytes(body)
    found = {each.kernel_us: each for each in operations_in(tmp_path / "trace")}
    assert (found[6].gpu, found[6].copy_us, found[6].calls) == ("NVIDIA H200", 1, 1)
    assert found[6].kernel.axes == {"batch": 1, "m": 8, "n": 32, "k": 16}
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


def test_ranks_whose_ids_repeat_keep_their_own_kernels_in_one_file_or_a_folder(tmp_path, traced):
    ranks = [[*gemm(0, 100, m=8 + rank % 2), *gemm(500, 10, m=64)] for rank in range(8)]
    found = traced(merged(ranks))
    assert [(each.kernel.axes["m"], each.calls, each.timed_us) for each in found] == [
        (8, 4, 400),
        (64, 8, 80),
        (9, 4, 400),
    ]

    (folder := tmp_path / "ranks").mkdir()
    for rank, events in enumerate(ranks):
        written(folder / f"TP-{rank}.trace.json", events)
    written(folder / "merged-1.trace.json", merged(ranks))
    (folder / "server_args.json").write_text("{}")
    assert operations_in(folder, notices := []) == found
    assert [notice.split()[0] for notice in notices] == ["merged-1.trace.json", "server_args.json"]


def test_processes_that_were_merged_without_a_prefix_get_no_shape(traced):
    found = traced([each | {"pid": m} for m in (8, 9) for each in gemm(0, 100, m=m)])
    assert [(each.no_shape, each.kernel_us) for each in found] == [("merged", 200)]


def test_a_kernel_is_of_the_gpu_that_it_ran_on(traced):
    found = traced([*gemm(0, 1, device=1), *gemm(9, 2, device=2)], B200, H100, "AMD Instinct MI300X VF")
    assert [each.gpu for each in found] == [H100, "AMD Instinct MI300X"]


def test_a_call_that_was_not_timed_does_not_lower_the_mean(traced):
    (found,) = traced([each for at, us in enumerate([0, 600, 0, 0]) for each in gemm(1000 * at, us)])
    assert (found.calls, found.untimed_calls, found.timed_us) == (1, 3, 600)
    with pytest.raises(BadInputError, match="none of its kernels was timed"):
        traced(gemm(0, 0))


@pytest.mark.parametrize(("longest", "sizes", "why"), [("512", (32, 512), None), ("900", (None, None), "packed")])
def test_packed_sequences_are_never_one_long_one(traced, longest, sizes, why):
    dims, scalars = [*[[1, 16384, 8, 64]] * 3, [], [33], [33]], [*[""] * 6, longest, longest, "0.", "1"]
    (found,) = traced(call("aten::_efficient_attention_forward", 0, 9, dims, scalars=scalars))
    assert ((found.kernel.axes.get("batch"), found.kernel.axes.get("q_len")), found.no_shape) == (sizes, why)


def test_cudnns_attention_has_its_heads_before_its_length(traced):
    dims = [[2, heads, 99, 64] for heads in (8, 2, 2)]
    (found,) = traced(call("aten::_cudnn_attention_forward", 0, 9, dims, scalars=[*[""] * 10, "True"]))
    assert [found.kernel.axes[name] for name in ("q_len", "heads", "kv_heads", "mask")] == [99, 8, 2, "causal"]


@pytest.mark.parametrize(("name", "output"), [("aten::_scaled_mm_v2", []), ("_C::cutlass_scaled_mm", [[8, 32]])])
def test_todays_fp8_gemms_have_a_shape(traced, name, output):
    (found,) = traced(call(name, 0, 9, [*output, [8, 16], [16, 32]], dtype="c10::Float8_e4m3fn"))
    assert (found.kernel.axes, found.kernel.dtype) == ({"batch": 1, "m": 8, "n": 32, "k": 16}, "fp8_e4m3")


def test_a_convolutions_work_follows_its_stride_and_padding(traced):
    dims, scalars = [[2, 3, 224, 224], [64, 3, 7, 7]], ["", "", "", "[3, 3]", "[2, 2]", "[1, 1]"]
    (found,) = traced(call("aten::miopen_convolution", 0, 9, dims, scalars=scalars))
    assert found.effort.flops == 2 * (2 * 64 * 112 * 112) * (3 * 7 * 7)


def with_frames(*names):
    frames = b"".join(b'{"ph": "X", "cat": "python_function", "name": "%s", "pid": 1},' % name for name in names)
    return body_of(gemm(0, 185)).replace(b"[", b"[" + frames, 1)


UNESCAPED = [rb"C:\Users\me\x.py(3): f", b'<say "hi", "x">', b"a\x01\tb", b"\xff\xfe", b"ends in \\", b"sound"]


@pytest.mark.parametrize("name", UNESCAPED, ids=range(len(UNESCAPED)))
def test_a_python_frame_that_pytorch_did_not_escape_is_passed_over(tmp_path, name):
    (tmp_path / "trace").write_bytes(with_frames(name))
    assert [each.kernel_us for each in operations_in(tmp_path / "trace")] == [185]


def test_frames_are_emptied_wherever_the_blocks_end(monkeypatch):
    dice = random.Random(1)
    monkeypatch.setattr(stream, "EDGE_BYTES", 1)
    for _ in range(200):
        names, size = dice.choices(UNESCAPED, k=4), dice.randint(1, 120)
        mended = stream.TraceStream(io.BytesIO(with_frames(*names)))
        text = b"".join(iter(lambda: mended.read(size), b""))  # noqa: B023
        assert json.loads(text) == json.loads(with_frames(*[b""] * 4))


@pytest.mark.parametrize(
    ("kernel", "category"),
    [
        ("Cijk_Alik_Bljk_BBS_BH_MT256x256x64", "gemm"),
        ("nvjet_tst_128x256_64x6_2x1_v_bz_TNT", "gemm"),
        ("_matmul_ogs_NNT_bf16xbf16xmxfp4_16x256x128x1", "experts"),
        ("kernel_unified_attention_3d", "attention"),
        ("ncclDevKernel_AllReduce_Sum_bf16_RING_LL", "collective"),
        ("vllm::cross_device_reduce_1stage", "collective"),
        ("triton_red_fused_addmm_rms_norm_0", "small"),
        ("mine", "other"),
    ],
)
def test_a_kernel_without_an_operation_is_sorted_by_its_name(kernel, category):
    assert category_of(None, kernel, 50) == category
