"""How the Libraries view shows each family of kernel."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    rate: str
    typical: Mapping[str, int]
    """The view opens on the measured sizes that are nearest to these."""
    example: int
    """A size of the family's swept axis, for the command that the view suggests."""
    batches: tuple[int, ...] = ()
    """A curve is drawn near each. Without any, the batch is one of the sizes to choose."""
    most_layers: int = 450
    """How many choices of sizes the page holds for one GPU and dtype."""


_HEADS = {"heads": 32, "kv_heads": 8, "qk_dim": 128}
_EXPERTS = {"hidden": 4096, "intermediate": 1536, "experts": 128, "top_k": 8}
LAYOUTS = {
    "gemm": Layout("TFLOP/s", {"n": 4096, "k": 4096}, 64),
    "attention_prefill": Layout("TFLOP/s", _HEADS, 4096, (1, 8)),
    "attention_decode": Layout("GB/s", _HEADS, 4096, (32, 1)),
    "mla_prefill": Layout("tokens/ms", {"heads": 16}, 4096, (1, 8)),
    "mla_decode": Layout("GB/s", {"heads": 16}, 4096, (32, 1)),
    "moe": Layout("tokens/ms", _EXPERTS, 64, most_layers=100),
    "norm": Layout("GB/s", {"hidden": 4096}, 2048),
    "collective": Layout("GB/s", {"gpus": 8}, 2**20),
}
RATES = {"TFLOP/s": "tflops", "GB/s": "gb_per_s", "tokens/ms": "coalesce(tokens, batch * q_len) * 1e6 / latency_ns"}
AXIS_LABELS = {
    "heads": "Query heads",
    "kv_heads": "KV heads",
    "qk_dim": "Head size",
    "v_dim": "Value size",
    "kv_len": "Context length",
    "q_len": "New tokens",
    "hidden": "Hidden size",
    "intermediate": "Expert width",
    "experts": "Experts on a GPU",
    "top_k": "Experts a token",
    "tp": "Tensor parallel",
    "ep": "Expert parallel",
    "gpus": "GPUs",
}


def label_of(axis: str) -> str:
    return AXIS_LABELS.get(axis, axis.replace("_", " ").capitalize() if axis[1:] else axis)
