"""The common vocabulary's families and axes, and the other names that people have for them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

_ATTENTION = (
    "batch",
    "q_len",
    "kv_len",
    "total_q",
    "total_kv",
    "pages",
    "heads",
    "kv_heads",
    "qk_dim",
    "v_dim",
    "window",
)
FAMILIES: Mapping[str, tuple[str, ...]] = {
    "gemm": ("batch", "m", "n", "k"),
    "grouped_gemm": ("groups", "m", "n", "k"),
    **dict.fromkeys(("attention_prefill", "attention_decode"), (*_ATTENTION, "page_size", "mask", "pass")),
    **dict.fromkeys(("mla_prefill", "mla_decode"), (*_ATTENTION, "latent_dim", "rope_dim", "page_size", "pass")),
    "moe": ("tokens", "hidden", "intermediate", "experts", "top_k", "tp", "ep", "routing", "pass"),
    "norm": ("kind", "rows", "hidden", "residual", "pass"),
    "collective": ("kind", "gpus", "bytes"),
    "linear_attention": (),
    "layer": (),
}
"""The axes that make each one's shape; where none is listed, all do. All but `pages` are columns of `timings`."""

ATTENTIONS = ("attention_prefill", "attention_decode", "mla_prefill", "mla_decode")


@dataclass(frozen=True)
class Meaning:
    families: tuple[str, ...]
    axes: Mapping[str, str] = field(default_factory=dict)


_SYNONYMS = {
    "matmul mm bmm matrixmultiplication": Meaning(("gemm",)),
    "groupgemm groupedmatmul": Meaning(("grouped_gemm",)),
    "attention attn sdpa fmha flashattention": Meaning(ATTENTIONS),
    "gqa mha": Meaning(ATTENTIONS[:2]),
    "mla": Meaning(ATTENTIONS[2:]),
    "prefill": Meaning(("attention_prefill", "mla_prefill")),
    "decode": Meaning(("attention_decode", "mla_decode")),
    "fusedmoe fmoe mixtureofexperts": Meaning(("moe",)),
    "normalisation normalization": Meaning(("norm",)),
    "rmsnorm": Meaning(("norm",), {"kind": "rms_norm"}),
    "fusedaddrmsnorm": Meaning(("norm",), {"kind": "rms_norm", "residual": "true"}),
    "layernorm": Meaning(("norm",), {"kind": "layer_norm"}),
    "gdn gdr gateddeltanet gateddeltarule": Meaning(("linear_attention",), {"variant": "gdn"}),
    **{
        kind.replace("_", ""): Meaning(("collective",), {"kind": kind})
        for kind in ("all_reduce", "all_gather", "reduce_scatter", "all_to_all")
    },
}


def folded(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())


MEANINGS = {folded(family): Meaning((family,)) for family in FAMILIES} | {
    name: meaning for names, meaning in _SYNONYMS.items() for name in names.split()
}


def meaning_of(name: str) -> Meaning | None:
    return MEANINGS.get(folded(name))


def family_of(operation: str, axes: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """For a user's own name of an operation: its family, and its axes with those that the name implies."""
    meaning = meaning_of(operation) or Meaning(())
    families = meaning.families
    if len(families) > 1 and "q_len" in axes:
        families = tuple(name for name in families if name.endswith("decode") == (axes["q_len"] == 1))[:1]
    if len(families) != 1:
        return operation, dict(axes)
    implied = {name: value == "true" or value for name, value in meaning.axes.items()}
    return families[0], ({"batch": 1} if families[0] == "gemm" else implied) | dict(axes)
