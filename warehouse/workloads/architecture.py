"""What a model's config.json says of its layers."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from warehouse.errors import BadInputError
from warehouse.kernels.names import folded

UNDERSTOOD = """
    llama mistral ministral mixtral qwen2 qwen2_moe qwen3 qwen3_moe qwen2_vl qwen2_5_vl qwen3_vl qwen3_vl_moe gemma
    gemma2 gemma3 phi3 phimoe granite granitemoe olmo2 olmo3 olmoe glm4 glm4_moe deepseek_v2 deepseek_v3 kimi_k2
    gpt_oss minimax_m2 internlm2 internlm3 smollm3 seed_oss cohere cohere2
"""
"""Decoders whose every layer is attention and then a gated MLP or gated experts."""
OTHER_LAYERS = re.compile(r"mamba|ssm_|hybrid_|linear_(attn|attention|conv|key|num)|index_topk|attention_chunk")
FULL_EVERY = {"gemma2": 2, "gemma3": 6, "cohere2": 4}
"""Of so many layers one has no window, where the config does not say."""
LARGEST_SIZE = 2**24


@dataclass(frozen=True)
class Experts:
    layers: int
    count: int
    top_k: int
    intermediate: int
    shared_intermediate: int


@dataclass(frozen=True)
class Latent:
    q_rank: int
    kv_rank: int
    nope_dim: int
    rope_dim: int
    v_dim: int


@dataclass(frozen=True)
class Architecture:
    name: str
    layers: int
    hidden: int
    intermediate: int
    heads: int
    kv_heads: int
    head_dim: int
    vocabulary: int
    windows: Mapping[int | None, int]
    """How many layers have each window."""
    experts: Experts | None
    latent: Latent | None
    has_tied_embeddings: bool
    longest_context: int
    """0 if the config states none."""
    quantisation: Mapping[str, Any]


def architecture_of(outer: Any) -> Architecture:
    if not isinstance(outer, dict) or not {"model_type", "architectures"} & set(outer):
        raise BadInputError("it names no model_type, so it is not a model's config.json.")
    config = outer | outer["text_config"] if isinstance(outer.get("text_config"), dict) else outer
    listed = outer.get("architectures")
    name = str(listed[0] if isinstance(listed, list) and listed else config.get("model_type"))
    kind = str(config.get("model_type") or name.removesuffix("ForCausalLM")).removesuffix("_text")
    types = config.get("layer_types") if isinstance(config.get("layer_types"), list) else []
    others = [key for key in config if OTHER_LAYERS.match(key) and config[key]]
    others += sorted(set(map(str, types or [])) - {"full_attention", "sliding_attention"})
    if others or folded(kind) not in map(folded, UNDERSTOOD.split()):
        why = f"it has layers that no kernel here describes ({', '.join(others[:3])})" if others else ""
        why = why or f"the types that are known are {', '.join(UNDERSTOOD.split())}"
        raise BadInputError(f"{name} ({kind}) is an architecture that is not supported: {why}.")

    def size(*keys: str, usual: int | None = None) -> int:
        key = next((key for key in keys if config.get(key) is not None), None)
        if key is None and usual is not None:
            return usual
        if key is None:
            raise BadInputError(f"it has no {keys[0]}.")
        text = str(config[key]).removesuffix(".0")
        if not (re.fullmatch(r"[0-9]{1,9}", text) and (usual != 0) <= int(text) <= LARGEST_SIZE):
            raise BadInputError(f"its {key} is {str(config[key])[:40]}, which is no size.")
        return int(text)

    layers, hidden, heads = size("num_hidden_layers"), size("hidden_size"), size("num_attention_heads")
    experts = latent = None
    if count := size("num_local_experts", "num_experts", "n_routed_experts", usual=0):
        step, first = size("decoder_sparse_step", usual=1), size("first_k_dense_replace", usual=0)
        dense = config["mlp_only_layers"] if isinstance(config.get("mlp_only_layers"), list) else []
        every = size("moe_layer_freq", usual=1)
        sparse = sum((n + 1) % step == n % every == 0 and n not in dense for n in range(first, layers))
        width = size("moe_intermediate_size", "intermediate_size")
        shared = size("shared_expert_intermediate_size", usual=0) or width * size("n_shared_experts", usual=0)
        experts = Experts(sparse, count, size("num_experts_per_tok", "experts_per_token"), width, shared)
    if config.get("kv_lora_rank"):
        sizes = map(size, ("kv_lora_rank", "qk_nope_head_dim", "qk_rope_head_dim", "v_head_dim"))
        latent = Latent(size("q_lora_rank", usual=0), *sizes)

    window = config.get("use_sliding_window", True) and size("sliding_window", usual=0)
    if types:
        windowed = types.count("sliding_attention")
    elif kind in FULL_EVERY:
        windowed = layers - layers // size("sliding_window_pattern", usual=FULL_EVERY[kind])
    else:
        windowed = max(layers - size("max_window_layers", usual=0), 0)
    windows = +Counter[int | None]({None: layers - windowed, window: windowed} if window else {None: layers})
    quantisation = config.get("quantization_config") or {}
    if not isinstance(quantisation, dict):
        raise BadInputError("its quantization_config is no object.")
    return Architecture(
        name,
        layers=layers,
        hidden=hidden,
        intermediate=0 if experts and experts.layers == layers else size("intermediate_size"),
        heads=heads,
        kv_heads=size("num_key_value_heads", usual=heads),
        head_dim=size("head_dim", usual=hidden // heads),
        vocabulary=size("vocab_size"),
        windows=windows,
        experts=experts,
        latent=latent,
        has_tied_embeddings=bool(config.get("tie_word_embeddings", kind.startswith(("gemma", "cohere")))),
        longest_context=size("max_position_embeddings", usual=0),
        quantisation=quantisation,
    )


def stored_dtype(quantisation: Mapping[str, Any]) -> str:
    """Of the weights. Unquantised ones count as bf16, which is as fast as fp16."""
    method = str(quantisation.get("quant_algo") or quantisation.get("quant_method") or "").lower()
    if not quantisation:
        return "bf16"
    if method in ("fp8", "fbgemm_fp8"):
        return "fp8_block" if quantisation.get("weight_block_size") else "fp8"
    if method in ("mxfp4", "nvfp4"):
        return method
    if method in ("awq", "gptq") and quantisation.get("bits") in (4, 8):
        return f"int{quantisation['bits']}"
    match quantisation.get("config_groups"):
        case {"group_0": {"weights": {"num_bits": 4 | 8 as bits, "type": "int" | "float" as kind} as weights}}:
            if kind == "int":
                return f"int{bits}"
            return "nvfp4" if bits == 4 else "fp8_block" if weights.get("strategy") == "block" else "fp8"
    raise BadInputError(f'its quantisation, "{method}", is not known. Name the weights\' dtype with --dtype.')
