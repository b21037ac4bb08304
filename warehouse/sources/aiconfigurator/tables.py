"""The kinds of table that NVIDIA's collectors write, told apart by file name."""

import re

from warehouse.sources.table import Table

COMMON = dict.fromkeys(("framework", "version", "device", "op_name", "kernel_source"), str) | {
    "power": float, "power_limit": float, "sample_count": int, "used_cuda_graph": bool, "default_eligible": bool,
}  # fmt: skip
ATTENTION = {"batch_size": int, "isl": int, "num_heads": int, "latency": float}


def _sizes(*names: str) -> dict[str, type]:
    return dict.fromkeys(names, int)


def _texts(*names: str) -> dict[str, type]:
    return dict.fromkeys(names, str)


TABLES = {
    "gemm": Table({"gemm_dtype": str, **_sizes("m", "n", "k"), "latency": float}, COMMON, is_strict=True),
    "attention": Table(
        ATTENTION | {"head_dim": int, "attn_dtype": str},
        COMMON | _sizes("step", "num_key_value_heads", "window_size", "beam_width") | _texts("kv_cache_dtype"),
        is_strict=True,
    ),
    "mla": Table(ATTENTION | _sizes("step", "tp_size") | _texts("mla_dtype", "kv_cache_dtype"), COMMON, is_strict=True),
    "moe": Table(
        _sizes("num_tokens", "hidden_size", "inter_size", "topk", "num_experts", "moe_tp_size", "moe_ep_size")
        | {"moe_dtype": str, "distribution": str, "latency": float},
        COMMON,
        is_strict=True,
    ),
    "collective": Table(
        {"op_name": str, "num_gpus": int, "message_size": int, "latency": float},
        COMMON | _texts("nccl_dtype", "allreduce_dtype", "wire_dtype", "backend", "implementation"),
        is_strict=True,
    ),
    # What is named here is no part of the workload, or needs another name. All the rest is an axis.
    "other": Table(
        {},
        COMMON
        | dict.fromkeys(("latency", "avg_ms", "transmit_us", "notify_us"), float)
        | {
            f"{step}_{measure}": float
            for step in ("dispatch", "combine")
            for measure in ("avg_t_us", "transmit_us", "notify_us", "bandwidth_gbps")
        }
        | _texts("mla_dtype", "moe_dtype", "bmm_dtype", "quant_dtype", "quant_type", "kv_cache_dtype")
        | _texts("source_sha256", "config_sha256", "runtime_digest", "model_name", "moe_kernel")
        | _sizes(
            "batch_size",
            "seq_len",
            "num_k_heads",
            "num_v_heads",
            "head_k_dim",
            "head_v_dim",
            "dispatch_sms",
            "combine_sms",
            "sms",
            "ep_size",
            "moe_ep_size",
        ),
        keeps_rest=True,
    ),
}
DEPLOYMENTS = {
    "deployments": Table(
        _texts("silicon_data_source", "backend", "model_path", "system", "mode")
        | _sizes("isl", "osl")
        | {"silicon_tpot_ms": float},
        _texts("id", "backend_version", "precision", "gemm_quant_mode", "moe_quant_mode")
        | {"silicon_ttft_ms": float}
        | _sizes("prefill_num_workers", "decode_num_workers")
        | {
            f"{worker}{name}_size": int
            for worker in ("", "prefill_", "decode_")
            for name in ("batch", "tp", "pp", "attention_dp", "moe_tp", "moe_ep")
        },
    )
}
KINDS = {
    "gemm": "gemm",
    "attention": "(context|generation|encoder)_attention",
    "mla": "(context|generation)_mla",
    "moe": "moe",
    "collective": "nccl|oneccl|custom_allreduce",
}
TIMES = ("latency", "avg_ms", "dispatch_avg_t_us", "dispatch_transmit_us")
"""A table's time is in the first of these that it has."""


def kind_for(table_name: str) -> str:
    return next((kind for kind, names in KINDS.items() if re.fullmatch(names, table_name)), "other")
