"""The keys that most architectures share: their attention, their windows, and their MLPs and experts."""

from collections.abc import Iterable
from dataclasses import replace

from warehouse.errors import BadInputError
from warehouse.workloads.blocks.attention import Attention, LatentAttention
from warehouse.workloads.blocks.block import Block
from warehouse.workloads.blocks.feed_forward import Experts, Mlp
from warehouse.workloads.checkpoints.config import Config

Layers = list[tuple[Block, ...]]
EXPERT_COUNTS = ("n_routed_experts", "num_local_experts", "num_experts")
SHARED_WIDTHS = (
    "shared_expert_intermediate_size",
    "moe_shared_expert_intermediate_size",
    "shared_intermediate_size",
    "share_expert_dim",
)


def with_feed_forwards(config: Config, mixers: Iterable[Block]) -> Layers:
    """Each layer's attention, or what stands for it, and then its MLP or experts."""
    return list(zip(mixers, feed_forwards(config), strict=True))


def ordinary(config: Config) -> Layers:
    full = attention(config)
    return with_feed_forwards(config, (replace(full, window=window) for window in windows(config)))


def attention(config: Config) -> Attention:
    heads = config.size("num_attention_heads")
    qk_dim = config.size("head_dim", "attention_head_dim", usual=max(config.hidden // heads, 1))
    return Attention(
        config.hidden,
        heads,
        kv_heads=config.size("num_key_value_heads", usual=heads),
        qk_dim=qk_dim,
        v_dim=config.size("v_head_dim", usual=qk_dim),
        is_gated=config.flag("attn_output_gate") or config.flag("attention_output_gate"),
    )


def latent_attention(config: Config) -> LatentAttention:
    config.ignore("num_key_value_heads", "head_dim")
    sizes = map(config.size, ("kv_lora_rank", "qk_nope_head_dim", "qk_rope_head_dim", "v_head_dim"))
    heads, q_rank = config.size("num_attention_heads"), config.size("q_lora_rank", usual=0)
    return replace(LatentAttention(config.hidden, heads, q_rank, *sizes), is_gated=config.flag("mla_use_output_gate"))  # type: ignore[arg-type]


def windows(config: Config) -> list[int | None]:
    """Each layer's, or None where it sees all."""
    kinds = config.by_layer("layer_types", ("full_attention", "sliding_attention"))
    window = config.size("sliding_window", usual=0) or None
    is_used = config.get("use_sliding_window") is None or config.flag("use_sliding_window")
    full_every = config.size("sliding_window_pattern", "_sliding_window_pattern", usual=0)
    first_windowed = config.size("max_window_layers", usual=0)
    if kinds:
        return [window if kind == "sliding_attention" else None for kind in kinds]
    if full_every:
        return [window if (layer + 1) % full_every else None for layer in config.layers]
    return [window if is_used and layer >= first_windowed else None for layer in config.layers]


def feed_forwards(config: Config) -> list[Block]:
    def mlp() -> Mlp:
        return Mlp(config.hidden, config.size("dense_intermediate_size", "intermediate_size_mlp", "intermediate_size"))

    config.ignore("intermediate_size", "mlp_only_layers")
    if not config.size(*EXPERT_COUNTS, usual=0):
        return [mlp() for _ in config.layers]
    routed = experts(config)
    return [routed if is_sparse else mlp() for is_sparse in _have_experts(config)]


def experts(config: Config) -> Experts:
    count, width = config.size(*EXPERT_COUNTS), config.size("moe_intermediate_size", "intermediate_size")
    top_k = config.size("num_experts_per_tok", "experts_per_token", "num_experts_per_token", "top_k_experts")
    if top_k > count:
        raise BadInputError(f"each token takes {top_k} experts, and it has only {count}.")
    shared = config.size("n_shared_experts", "num_shared_experts", usual=0)
    return Experts(
        config.hidden,
        count,
        top_k,
        width,
        shared_width=config.size(*SHARED_WIDTHS, usual=0) or shared * width,
        latent=config.size("moe_latent_size", "routed_expert_hidden_size", usual=0),
    )


def _have_experts(config: Config) -> list[bool]:
    first = config.size("first_k_dense_replace", usual=0)
    step = config.size("decoder_sparse_step", "interleave_moe_layer_step", usual=1)
    dense, sparse = (config.get(key) for key in ("mlp_only_layers", "moe_layers"))
    if isinstance(config.get("moe_layer_freq"), list):
        return list(map(bool, config.by_layer("moe_layer_freq", (0, 1)) or ()))
    if kinds := config.by_layer("mlp_layer_types", ("dense", "sparse")):
        return [kind == "sparse" for kind in kinds]
    if isinstance(sparse, list):
        return [layer in sparse for layer in config.layers]
    every, dense = config.size("moe_layer_freq", usual=1), dense if isinstance(dense, list) else []
    return [n >= first and (n + 1) % step == n % every == 0 and n not in dense for n in config.layers]
