"""Reading sizes out of a config.json, and noticing those that nobody read."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from warehouse.errors import BadInputError

LARGEST_SIZE = 2**24
MOST_LAYERS = 1_000
SOUNDS_LIKE_A_SIZE = re.compile(
    r"_(size|dims?|rank|heads?|layers|ids|experts?|ratios?|types?|pattern|freq|mult|topk|list|configs?|setting|enum)$"
    r"|mamba|ssm_|linear_|index_|sparse_|latent|window|_wide|per_layer|cross_attention|output_gate|tie_"
)
CHANGES_NO_SIZE = re.compile(
    r"^(model_type|quantization_config|ep_size|chunk_size.*|vocab_size_per_layer_input|num_hash_layers|time_step_rank"
    r"|attn_res_block_size|qk_head_dim|qk_norm_type|output_gate_type|latent_moe_use_norm|use_mamba_kernels|norm_topk"
    r"|mamba_(hidden_act|proj_bias)|index_(topk_freq|skip_topk_offset)|_?sliding_window_size|use_grouped_topk"
    r"|order_of_interleaved_layers|problem_type|position_embedding_type|hidden_act_type|moe_intermediate_pad_size)$"
    r"|rope|rotary|mtp|nextn|vision|visual|audio|image|video|token|_eps|_plan$|^activation_"
)
"""Draft layers, encoders, norms and positions are not priced. The others repeat what another key says."""


class Config:
    def __init__(self, keys: Mapping[str, Any], defaults: Mapping[str, Any] | None = None) -> None:
        self._given = {key: value for key, value in keys.items() if value is not None}
        self._defaults, self._read = defaults or {}, set[str]()

    def get(self, *keys: str) -> Any:
        """The first of these synonyms that it has."""
        self._read.update(keys)
        return next((said[key] for said in (self._given, self._defaults) for key in keys if key in said), None)

    def ignore(self, *keys: str) -> None:
        """Keys that this architecture has and does not use."""
        self._read.update(keys)

    def size(self, *keys: str, usual: int | None = None) -> int:
        if (value := self.get(*keys)) is None:
            if usual is None:
                raise BadInputError(f"it has no {keys[0]}.")
            return usual
        return as_size(next((key for key in keys if key in self._given), keys[0]), value, least=0 if usual == 0 else 1)

    def flag(self, key: str) -> bool:
        if (value := self.get(key)) not in (None, True, False):
            raise BadInputError(f"its {key} is {str(value)[:40]}, which is neither true nor false.")
        return bool(value)

    def section(self, key: str) -> "Config":
        if not isinstance(keys := self.get(key), dict):
            raise BadInputError(f"it has no object {key}.")
        return Config(keys)

    @property
    def hidden(self) -> int:
        return self.size("hidden_size")

    @property
    def layers(self) -> range:
        if (count := self.size("num_hidden_layers")) > MOST_LAYERS:
            raise BadInputError(f"its num_hidden_layers is {count:,}, and the limit is {MOST_LAYERS:,}.")
        return range(count)

    def by_layer(self, key: str, known: Collection[Any] | None = None, layers: int | None = None) -> list[Any] | None:
        """A list with an entry for each layer, if it has one. Further entries are of draft layers."""
        if not isinstance(entries := self.get(key), list | str):
            return None
        if unknown := [entry for entry in entries if known is not None and entry not in list(known)]:
            raise BadInputError(f'its {key} has "{str(unknown[0])[:40]}", which is not understood.')
        if len(entries) < (layers := layers or len(self.layers)):
            raise BadInputError(f"its {key} has {len(entries)} entries for {layers} layers.")
        return list(entries[:layers])

    def refuse_unread(self) -> None:
        for key, value in self._given.items():
            if value and key not in self._read and SOUNDS_LIKE_A_SIZE.search(key) and not CHANGES_NO_SIZE.search(key):
                raise BadInputError(f'its key "{key[:80]}" may change its sizes, and is not understood.')


def as_size(key: str, value: Any, least: int = 1) -> int:
    text = str(value).removesuffix(".0")
    if not (re.fullmatch(r"[0-9]{1,9}", text) and least <= int(text) <= LARGEST_SIZE):
        raise BadInputError(f"its {key} is {str(value)[:40]}, which is no size.")
    return int(text)
