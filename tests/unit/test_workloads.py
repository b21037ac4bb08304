"""From a config or a trace to its kernels, before anything is priced."""

import gzip
import json
from unittest import mock

import pytest
from warehouse.workloads.architecture import architecture_of, stored_dtype

from warehouse.core import limits
from warehouse.errors import BadInputError, UsageError
from warehouse.timings.estimates.estimator import Estimate
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.pricing import _kernel_row
from warehouse.workloads.trace_events import read_trace
from warehouse.workloads.trace_kernels import traced_kernels

DENSE = {
    "model_type": "llama", "hidden_size": 8192, "intermediate_size": 28672, "num_hidden_layers": 80,
    "num_attention_heads": 64, "num_key_value_heads": 8, "vocab_size": 128256,
}  # fmt: skip
LATENT = DENSE | {
    "model_type": "deepseek_v3", "hidden_size": 7168, "intermediate_size": 18432, "num_hidden_layers": 61,
    "num_attention_heads": 128, "vocab_size": 129280, "n_routed_experts": 256, "n_shared_experts": 1,
    "num_experts_per_tok": 8, "moe_intermediate_size": 2048, "first_k_dense_replace": 3, "q_lora_rank": 1536,
    "kv_lora_rank": 512, "qk_nope_head_dim": 128, "qk_rope_head_dim": 64, "v_head_dim": 128,
}  # fmt: skip


def deployed(config, tp=1, ep=1, dtype="bf16"):
    return Deployment(architecture_of(config), dtype, "bf16", tp, ep, 64, 4096, 1024)


def decode(deployment):
    return {kernel.name: kernel for kernel in deployment.kernels("decode")}


def test_a_dense_layer_is_split_over_the_gpus():
    kernels = decode(deployed({"model_type": "llava", "text_config": DENSE}, tp=4))
    sizes = [(kernels[name].axes["n"], kernels[name].axes["k"]) for name in ("qkv", "output", "gate_up", "down")]
    assert sizes == [(2560, 8192), (8192, 2048), (14336, 8192), (8192, 7168)]
    assert (kernels["all_reduce"].calls, kernels["all_reduce"].axes["bytes"]) == (160, 2 * 64 * 8192)
    assert decode(deployed(DENSE | {"head_dim": 256}, tp=16))["qkv"].axes["n"] == (4 + 2) * 256


@pytest.mark.parametrize(("config", "billions"), [(DENSE, 70.55), (LATENT, 671.0)])
def test_the_weights_add_up_to_the_models_size(config, billions):
    assert deployed(config).weight_bytes() / 2e9 == pytest.approx(billions, rel=0.001)


def test_experts_are_divided_by_ep_and_their_width_by_the_rest():
    kernels = decode(deployed(LATENT, tp=8, ep=4))
    assert [kernels["experts"].axes[name] for name in ("experts", "intermediate", "tp", "ep")] == [64, 1024, 2, 4]
    assert [kernels[name].calls for name in ("experts", "shared_down", "down")] == [58, 58, 3]
    assert deployed(LATENT, tp=8).cache_bytes() == 64 * 5120 * 61 * 576 * 2


@pytest.mark.parametrize(
    ("keys", "windows"),
    [
        ({"layer_types": ["sliding_attention", "full_attention"] * 40}, {None: 40, 128: 40}),
        ({"model_type": "mistral"}, {128: 80}),
        ({"model_type": "qwen2", "use_sliding_window": False}, {None: 80}),
        ({"model_type": "gemma3_text"}, {None: 13, 128: 67}),
    ],
)
def test_windows_follow_each_makers_keys(keys, windows):
    assert architecture_of(DENSE | {"sliding_window": 128} | keys).windows == windows


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"model_type": "jamba", "architectures": ["JambaForCausalLM"]}, r"JambaForCausalLM \(jamba\).* not supported"),
        ({"mamba_d_state": 16}, "mamba_d_state"),
        ({"layer_types": ["linear_attention"]}, "linear_attention"),
        ({"hidden_size": "large"}, "hidden_size is large"),
        ({"vocab_size": None}, "no vocab_size"),
    ],
)
def test_what_is_not_understood_is_refused_by_name(keys, cause):
    with pytest.raises(BadInputError, match=cause):
        architecture_of(DENSE | keys)


@pytest.mark.parametrize(("config", "tp", "ep"), [(DENSE, 3, 1), (DENSE, 2, 2), (LATENT, 4, 8), (DENSE, 0, 1)])
def test_a_split_that_cannot_be_is_refused(config, tp, ep):
    with pytest.raises(UsageError, match=r"--[te]p"):
        deployed(config, tp, ep)


def test_quantisation_is_read_or_asked_for():
    packed = {"config_groups": {"group_0": {"weights": {"num_bits": 4, "type": "int"}}}}
    configs = [{}, {"quant_method": "fp8"}, {"quant_method": "fp8", "weight_block_size": [128, 128]}, packed]
    assert list(map(stored_dtype, configs)) == ["bf16", "fp8", "fp8_block", "int4"]
    with pytest.raises(BadInputError, match="--dtype"):
        stored_dtype({"quant_method": "bitsandbytes"})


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


@pytest.mark.parametrize(("own_ns", "used"), [(190, "sglang"), (210, "vllm")])
def test_a_sweep_that_is_over_twice_the_best_librarys_gives_way_and_says_so(own_ns, used):
    def timed(library, ns):
        piece = mock.Mock(library=library, is_eager=False, dtype_name="bf16", input_dtype="bf16")
        return Estimate("gpu", library, piece, ns, ns, ns, "measured")

    answers = [timed("vllm", 100), timed("sglang", own_ns)]
    row = _kernel_row(decode(deployed(DENSE))["qkv"], answers, None, "sglang")
    assert (row["library"], bool(row["note"])) == (used, used == "vllm")
