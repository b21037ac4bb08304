"""The names that people have for the families and their axes."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from warehouse.kernels.families import FAMILIES, axes_of


@dataclass(frozen=True)
class Meaning:
    families: tuple[str, ...]
    axes: Mapping[str, str] = field(default_factory=dict)


def folded(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())


def _meanings() -> dict[str, Meaning]:
    found: dict[str, Meaning] = {}
    for family, entry in FAMILIES.items():
        for name, *implied in map(str.split, (family, *entry.synonyms)):
            sharing = found.get(folded(name), Meaning(())).families
            found[folded(name)] = Meaning((*sharing, family), dict(axis.split("=") for axis in implied))
    return found


MEANINGS = _meanings()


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
    implied = {name: True if value == "true" else value for name, value in meaning.axes.items()}
    return families[0], ({"batch": 1} if families[0] == "gemm" else implied) | dict(axes)


COLUMNS = {
    *("batch", "groups", "m", "n", "k", "kind", "rows", "residual", "gpus", "bytes"),
    *("q_len", "kv_len", "total_q", "total_kv", "heads", "kv_heads", "qk_dim", "v_dim", "latent_dim", "rope_dim"),
    *("mask", "window", "page_size", "pass"),
    *("tokens", "hidden", "intermediate", "experts", "top_k", "routing", "tp", "ep"),
}
"""The axes of a shape that are columns of `timings`. Any other is read from its `axes`."""
TEXT_AXES = {"mask", "pass", "routing", "kind", "residual", "variant", "phase", "stage", "mode"}
_AXIS_SYNONYMS = {
    "batch": "batch_size bs b bsz",
    "q_len": "q_seqlen seqlen_q seq_len_q query_len isl input_len",
    "kv_len": "kv_seqlen seqlen_k seqlen_kv seq_len_kv context context_len context_length ctx_len cache_len",
    "heads": "num_heads n_heads nheads num_q_heads q_heads num_qo_heads num_attention_heads",
    "kv_heads": "num_kv_heads n_kv_heads num_key_value_heads",
    "k_heads": "num_k_heads n_groups",
    "qk_dim": "head_dim head_size headdim d_head head_dim_qk",
    "v_dim": "v_head_dim head_dim_v head_dim_vo",
    "window": "window_size sliding_window",
    "page_size": "block_size",
    "latent_dim": "kv_lora_rank",
    "rope_dim": "qk_rope_head_dim",
    "tokens": "num_tokens n_tokens",
    "rows": "num_tokens tokens",
    "hidden": "hidden_size hidden_dim d_model",
    "intermediate": "intermediate_size inter_size moe_intermediate_size ffn_dim",
    "experts": "num_experts n_experts num_local_experts",
    "top_k": "topk num_experts_per_tok",
    "tp": "tp_size moe_tp_size",
    "ep": "ep_size moe_ep_size",
    "routing": "distribution",
    "groups": "num_groups",
    "gpus": "num_gpus n_gpus world_size ranks",
    "bytes": "size nbytes num_bytes message_bytes",
}
_LENGTHS = ("seq_len", "seqlen", "seq", "sequence_length", "length")
SIZE_AXES = (
    {axis for family in FAMILIES.values() for axis in family.axes}
    | {name for names in _AXIS_SYNONYMS.values() for name in names.split()}
    | set(_LENGTHS)
) - {*TEXT_AXES, "distribution"}


def axis_meant(name: str, families: Collection[str]) -> str:
    """These families' own name for an axis. A sequence's length is the new tokens of a prefill, and else the cache."""
    own = {axis for family in families for axis in axes_of(family)}
    if name in own:
        return name
    if name in (*_LENGTHS, "q_len") and "seq_len" in own:
        return "seq_len"
    if name in _LENGTHS and "kv_len" in own:
        return "q_len" if all(family.endswith("_prefill") for family in families) else "kv_len"
    return next((axis for axis, names in _AXIS_SYNONYMS.items() if axis in own and name in names.split()), name)
