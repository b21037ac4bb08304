"""The GEMMs, attention and collectives of a trace, in the terms of the libraries' tables."""

import re
from dataclasses import replace
from math import prod
from typing import Any, NamedTuple

from warehouse.kernels.dtypes import dtype_bytes
from warehouse.workloads.kernels import Kernel

DTYPES = {
    "bfloat16": "bf16", "half": "fp16", "float": "fp32", "double": "fp64", "signed char": "int8", "char": "int8",
    "unsigned char": "uint8", "byte": "uint8", "bool": "uint8", "short int": "int16", "int": "int32",
    "long int": "int64", "long": "int64", "float8_e4m3fn": "fp8_e4m3", "float8_e4m3fnuz": "fp8_e4m3fnuz",
    "float8_e5m2": "fp8_e5m2", "float4_e2m1fn_x2": "nvfp4",
}  # fmt: skip
FIRST_MATRIX = {
    **dict.fromkeys(("mm", "bmm", "_scaled_mm", "_scaled_mm_v2", "_int_mm"), 0),
    **dict.fromkeys(("fp8_scaled_mm", "int8_scaled_mm", "fp8_blockwise_scaled_mm"), 0),
    **dict.fromkeys(("addmm", "baddbmm", "_addmm_activation", "cutlass_scaled_mm", "cutlass_scaled_fp4_mm"), 1),
}
COLLECTIVES = {
    "allreduce": "all_reduce",
    "allgather": "all_gather",
    "reducescatter": "reduce_scatter",
    "alltoall": "all_to_all",
    "broadcast": "broadcast",
}


class Attention(NamedTuple):
    """Which of an operation's inputs is which."""

    causal: int
    length_dim: int = 1
    packing: tuple[int, int] | None = None
    """The queries' offsets, and their longest sequence. The keys' longest follows that."""
    window: int | None = None
    bias: int | None = None
    query: int = 0
    """1 in a backward pass, after the gradient."""


ATTENTIONS = {
    "_flash_attention_forward": Attention(8, packing=(3, 5), window=11),
    "_efficient_attention_forward": Attention(9, packing=(4, 6), bias=3),
    "_cudnn_attention_forward": Attention(10, 2, packing=(4, 6), bias=3),
    "_scaled_dot_product_flash_attention": Attention(4, 2),
    "_scaled_dot_product_efficient_attention": Attention(6, 2, bias=3),
    "_scaled_dot_product_cudnn_attention": Attention(6, 2, bias=3),
    "_flash_attn_forward": Attention(5, window=6),
    "_flash_attn_varlen_forward": Attention(9, packing=(3, 5), window=10),
    "mha_batch_prefill": Attention(12, packing=(3, 6), window=13),
    "_flash_attention_backward": Attention(11, packing=(6, 8), query=1),
    "_efficient_attention_backward": Attention(14, packing=(6, 8), query=1),
    "_cudnn_attention_backward": Attention(14, 2, packing=(9, 11), query=1),
}


class Inputs(NamedTuple):
    dims: list[Any]
    types: list[str]
    scalars: list[str] | None


class UnevenPackingError(ValueError):
    """Sequences of unknown lengths were packed into one."""


def dtype_of(name: Any) -> str | None:
    return DTYPES.get(str(name).lower().removeprefix("c10::"))


def tabled_kernel(name: str, inputs: Inputs) -> Kernel | None:
    """Inputs of another form than is known raise whatever indexing them raises."""
    short = name.rpartition("::")[2]
    if short in FIRST_MATRIX:
        return _gemm(name, inputs, FIRST_MATRIX[short])
    if re.fullmatch(r"\w*all_reduce_?\w*", short) and (
        dtype := dtype_of(tensor := next(filter(dtype_of, inputs.types), None))
    ):
        # It bypasses NCCL, so the size of its group is not recorded.
        size = int(prod(inputs.dims[inputs.types.index(str(tensor))]) * dtype_bytes(dtype))
        return (
            Kernel(name, "collective", {"kind": "all_reduce", "bytes": size}, dtype, has_tables=False)
            if size > 8
            else None
        )
    return _attention(name, inputs, ATTENTIONS[short]) if short in ATTENTIONS and inputs.scalars else None


def collective(name: str, said: str, inputs: int, outputs: int | None, element: str, gpus: int) -> Kernel | None:
    kind = next((kind for key, kind in COLLECTIVES.items() if key in said.replace("_", "")), None)
    if not (kind and (dtype := dtype_of(element))):
        return None
    size = int(max(inputs, outputs or 0) * dtype_bytes(dtype))
    return Kernel(name, "collective", {"kind": kind, "gpus": int(gpus), "bytes": size}, dtype)


def _gemm(name: str, inputs: Inputs, first: int) -> Kernel | None:
    (batch, m, k), (rows, n) = map(int, [1, *inputs.dims[first]][-3:]), map(int, inputs.dims[first + 1][-2:])
    dtype = dtype_of(inputs.types[first])
    if "fp4" in name:  # Its weights come as n × k, in bytes.
        rows, n, dtype = n, rows, "nvfp4"
    if rows != k:
        return None
    dtype = "fp8_block" if "blockwise" in name else dtype
    return Kernel(name, "gemm", {"batch": batch, "m": m, "n": n, "k": k * 2 if dtype == "nvfp4" else k}, dtype)


def _attention(name: str, inputs: Inputs, where: Attention) -> Kernel:
    dims, scalars = inputs.dims, inputs.scalars or []
    query, key, value = ([int(size) for size in each] for each in dims[where.query : where.query + 3])
    if where.packing and _is_given(dims, where.packing[0]):
        offsets, longest = where.packing
        batch, q_len, kv_len = int(dims[offsets][0]) - 1, scalars[longest], scalars[longest + 1]
        # Only where every sequence is as long as the longest are their lengths known.
        if not (q_len == kv_len and q_len.isdecimal() and batch * int(q_len) == query[-3]):
            raise UnevenPackingError
        sizes = batch, int(q_len), int(q_len), query[-2], key[-2]
    else:
        (batch, _, _, _), length = query, where.length_dim
        sizes = batch, query[length], key[length], query[3 - length], key[3 - length]
    axes: dict[str, Any] = dict(zip(("batch", "q_len", "kv_len", "heads", "kv_heads"), sizes, strict=True))
    is_decode = axes["q_len"] == 1
    is_causal = is_decode or scalars[where.causal] in ("True", "1", "2")
    axes |= {"qk_dim": query[-1], "v_dim": value[-1], "mask": "causal" if is_causal else "none"}
    if where.window and "".join(scalars[where.window : where.window + 1]).isdecimal():
        axes["window"] = int(scalars[where.window]) + 1
    kernel = Kernel(name, "attention_decode" if is_decode else "attention_prefill", axes, dtype_of(inputs.types[0]))
    if where.query:
        return replace(kernel, axes=axes | {"pass": "backward"})
    return replace(kernel, has_tables=not (where.bias and _is_given(dims, where.bias)))


def _is_given(dims: list[Any], place: int) -> bool:
    return any(dims[place : place + 1])
