"""Each model_type that is understood: the defaults of its config, and the blocks of its layers."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from warehouse.errors import BadInputError
from warehouse.workloads.blocks.block import Block
from warehouse.workloads.blocks.feed_forward import ExpertsBesideMlp, Mlp
from warehouse.workloads.blocks.recurrent import GatedDeltaNet, KimiDeltaAttention, Mamba2
from warehouse.workloads.blocks.sparse import (
    BlockSparseAttention,
    CompressedAttention,
    HyperConnections,
    Indexer,
    SparseLatentAttention,
)
from warehouse.workloads.checkpoints.config import MOST_LAYERS, Config, as_size
from warehouse.workloads.checkpoints.layers import (
    EXPERT_COUNTS,
    Layers,
    attention,
    experts,
    latent_attention,
    ordinary,
    windows,
    with_feed_forwards,
)

STATE_DTYPES = {"float32": "fp32", "bfloat16": "bf16", "float16": "bf16"}
NEMOTRON_WORDS = {"mamba": "M", "attention": "*", "mlp": "-", "moe": "E"}


class Architecture(NamedTuple):
    layers: Callable[[Config], Layers] = ordinary
    defaults: Mapping[str, Any] = {}
    caveat: str | None = None


def _cohere(config: Config) -> Layers:
    parallel = replace(attention(config), is_beside_mlp=True)
    return with_feed_forwards(config, (replace(parallel, window=window) for window in windows(config)))


def _deepseek_v3(config: Config) -> Layers:
    return with_feed_forwards(config, [latent_attention(config)] * len(config.layers))


def _deepseek_v32(config: Config) -> Layers:
    config.by_layer("layer_types", ["deepseek_sparse_attention"])
    kinds = config.by_layer("indexer_types", ("full", "shared"))
    if not kinds and config.size("index_topk_freq", usual=1) > 1:
        raise BadInputError("it has index_topk_freq without indexer_types, so its indexers' layers are not known.")
    shared = SparseLatentAttention(**vars(latent_attention(config)), top_k=config.size("index_topk"))
    full = replace(shared, indexer=_indexer(config))
    return with_feed_forwards(config, (shared if kinds and kinds[n] == "shared" else full for n in config.layers))


def _deepseek_v4(config: Config) -> Layers:
    config.ignore("num_key_value_heads")
    sizes = ("num_attention_heads", "head_dim", "qk_rope_head_dim", "q_lora_rank", "o_groups", "o_lora_rank")
    heads, head_dim, rope_dim, q_rank, groups, rank = map(config.size, sizes)
    window, top_k, indexer = config.size("sliding_window"), config.size("index_topk"), _indexer(config)
    windowed = CompressedAttention(
        config.hidden, heads, head_dim, rope_dim, q_rank, groups, rank, window, 0, top_k, None
    )
    by_ratio = {0: windowed, 4: replace(windowed, ratio=4, indexer=indexer), 128: replace(windowed, ratio=128)}
    layers = with_feed_forwards(config, map(by_ratio.__getitem__, _each_layer(config, "compress_ratios", by_ratio)))
    return [(*layer, HyperConnections(config.hidden, config.size("hc_mult"))) for layer in layers]


def _gemma4(config: Config) -> Layers:
    local, width = attention(config), config.size("global_head_dim")
    shares = config.flag("attention_k_eq_v")
    kv_heads = config.size("num_global_key_value_heads", usual=local.kv_heads)
    full = replace(
        local, qk_dim=width, v_dim=width, kv_heads=kv_heads if shares else local.kv_heads, are_keys_values=shares
    )
    feed_forward: Block = Mlp(config.hidden, mlp_width := config.size("intermediate_size"))
    if config.flag("enable_moe_block"):
        feed_forward = replace(ExpertsBesideMlp(**vars(experts(config))), shared_width=mlp_width)
    return [(replace(local, window=window) if window else full, feed_forward) for window in windows(config)]


def _kimi_linear(config: Config) -> Layers:
    said = config.section("linear_attn_config")
    heads, width, numbers = said.size("num_heads"), said.size("head_dim"), said.get("kda_layers")
    if not isinstance(numbers, list) or 0 in numbers:
        raise BadInputError("its kda_layers is no list of layers that are counted from 1.")
    convolution, has_full_gate = said.size("short_conv_kernel_size", usual=4), said.flag("use_full_rank_gate")
    kda = KimiDeltaAttention(config.hidden, heads, heads, width, width, convolution, has_full_gate=has_full_gate)
    full = latent_attention(config)
    return with_feed_forwards(config, (kda if layer + 1 in numbers else full for layer in config.layers))


def _llama4(config: Config) -> Layers:
    full = attention(config)
    chunked = replace(full, window=config.size("attention_chunk_size"), is_chunked=True)
    kinds = config.by_layer("layer_types", ("full_attention", "chunked_attention"))
    are_full = [kinds[n] == "full_attention" if kinds else (n + 1) % 4 == 0 for n in config.layers]
    return with_feed_forwards(config, (full if is_full else chunked for is_full in are_full))


def _mimo_v2(config: Config) -> Layers:
    config.ignore("attention_chunk_size")
    heads, kv_heads = config.size("swa_num_attention_heads"), config.size("swa_num_key_value_heads")
    full, qk_dim, v_dim = attention(config), config.size("swa_head_dim"), config.size("swa_v_head_dim")
    local = replace(
        full, heads=heads, kv_heads=kv_heads, qk_dim=qk_dim, v_dim=v_dim, window=config.size("sliding_window")
    )
    are_local = _each_layer(config, "hybrid_layer_pattern", (0, 1))
    return with_feed_forwards(config, (local if is_local else full for is_local in are_local))


def _minimax_m2(config: Config) -> Layers:
    config.by_layer("attn_type_list", [1])  # 0 would be lightning attention.
    return ordinary(config)


def _minimax_m3(config: Config) -> Layers:
    said, dense = config.section("sparse_attention_config"), attention(config)
    top_k = said.size("sparse_topk_blocks") * said.size("sparse_block_size")
    sparse = BlockSparseAttention(**vars(dense), top_k=top_k, index_dim=said.size("sparse_index_dim"))
    are_sparse = _each_layer(said, "sparse_attention_freq", (0, 1), len(config.layers))
    return with_feed_forwards(config, (sparse if is_sparse else dense for is_sparse in are_sparse))


def _nemotron_h(config: Config) -> Layers:
    """Each layer is one block, and no MLP or expert has a gate."""
    config.ignore("num_hidden_layers")
    key = "layers_block_type" if config.get("layers_block_type") else "hybrid_override_pattern"
    count = len(listed) if isinstance(listed := config.get(key), list | str) else 0
    if not 0 < count <= MOST_LAYERS:
        raise BadInputError(f"it has no {key} of 1 to {MOST_LAYERS:,} layers.")
    sizes = ("mamba_num_heads", "n_groups", "ssm_state_size", "mamba_head_dim", "conv_kernel")
    heads, groups, state, width, convolution = map(config.size, sizes)
    blocks: dict[str, Block] = {
        "M": Mamba2(config.hidden, heads, groups, state, width, convolution, _state_dtype(config)),
        "*": attention(config),
        "-": Mlp(config.hidden, config.size("intermediate_size"), is_gated=False),
    }
    if config.get(*EXPERT_COUNTS):
        blocks["E"] = replace(experts(config), is_gated=False)
    blocks |= {word: blocks[letter] for word, letter in NEMOTRON_WORDS.items() if letter in blocks}
    return [(blocks[kind],) for kind in _each_layer(config, key, blocks, count)]


def _nemotron_nas(config: Config) -> Layers:
    config.ignore("intermediate_size")
    layers, usual = [], attention(config)
    for entry in _each_layer(config, "block_configs"):
        blocks: list[Block] = []
        mixer, ffn = (Config(entry if isinstance(entry, dict) else {}).section(key) for key in ("attention", "ffn"))
        for key in ("replace_with_linear", "sparsify", "window_length"):
            if mixer.get(key) or ffn.get(key):
                raise BadInputError(f'its block_configs use "{key}", which is not understood.')
        if not mixer.flag("no_op"):
            blocks.append(replace(usual, kv_heads=max(usual.heads // mixer.size("n_heads_in_group"), 1)))
        if not ffn.flag("no_op"):
            times = ffn.get("ffn_mult")
            width = int(2 * times * config.hidden / 3) if isinstance(times, int | float) and 0 < times < 1e3 else times
            blocks.append(Mlp(config.hidden, -(-as_size("ffn_mult", width) // 256) * 256))
        layers.append(tuple(blocks))
    return layers


def _qwen3_5(config: Config) -> Layers:
    heads, k_heads = config.size("linear_num_value_heads"), config.size("linear_num_key_heads")
    qk_dim, v_dim = config.size("linear_key_head_dim"), config.size("linear_value_head_dim")
    convolution, full = config.size("linear_conv_kernel_dim", usual=4), attention(config)
    linear = GatedDeltaNet(config.hidden, heads, k_heads, qk_dim, v_dim, convolution, _state_dtype(config))
    kinds = config.by_layer("layer_types", ("full_attention", "linear_attention"))
    every = config.size("full_attention_interval", usual=4)
    are_full = [kinds[n] == "full_attention" if kinds else (n + 1) % every == 0 for n in config.layers]
    return with_feed_forwards(config, (full if is_full else linear for is_full in are_full))


def _indexer(config: Config) -> Indexer:
    return Indexer(config.size("index_n_heads"), config.size("index_head_dim"))


def _state_dtype(config: Config) -> str:
    if (named := str(config.get("mamba_ssm_cache_dtype", "mamba_ssm_dtype") or "float32")) not in STATE_DTYPES:
        raise BadInputError(f'the dtype of its state, "{named[:40]}", is not known.')
    return STATE_DTYPES[named]


def _each_layer(config: Config, key: str, known: Any = None, layers: int | None = None) -> list[Any]:
    if not (entries := config.by_layer(key, known, layers)):
        raise BadInputError(f"it has no list {key}.")
    return entries


_TIED = {"tie_word_embeddings": True}
_QWEN = {"use_sliding_window": False}
_GEMMA = {**_TIED, "head_dim": 256, "vocab_size": 256_000}
_GEMMA2 = {**_GEMMA, "num_attention_heads": 8, "num_key_value_heads": 4, "sliding_window": 4096}
_GEMMA3 = {**_GEMMA2, "vocab_size": 262_208, "sliding_window_pattern": 6}
_FULL_EVERY_FOURTH = {"sliding_window": 4096, "sliding_window_pattern": 4}

ARCHITECTURES: Mapping[str, Architecture] = {
    **dict.fromkeys(("llama", "mistral", "ministral", "mixtral", "phi3", "phimoe", "granite"), Architecture()),
    **dict.fromkeys(("granitemoe", "olmo2", "olmoe", "internlm2", "internlm3", "glm4_moe"), Architecture()),
    **dict.fromkeys(("qwen2", "qwen2_moe", "qwen2_vl", "qwen2_5_vl", "mimo"), Architecture(defaults=_QWEN)),
    **dict.fromkeys(("qwen3_moe", "qwen3_vl_moe"), Architecture(defaults=_QWEN)),
    **dict.fromkeys(("qwen3", "qwen3_vl"), Architecture(defaults={**_QWEN, "head_dim": 128})),
    **dict.fromkeys(
        ("qwen3_5", "qwen3_5_moe", "qwen3_next"), Architecture(_qwen3_5, {"head_dim": 256, "attn_output_gate": True})
    ),
    **dict.fromkeys(("glm4", "seed_oss"), Architecture(defaults={"head_dim": 128})),
    **dict.fromkeys(("deepseek_v2", "deepseek_v3", "kimi_k2"), Architecture(_deepseek_v3)),
    **dict.fromkeys(("deepseek_v32", "glm_moe_dsa"), Architecture(_deepseek_v32)),
    **dict.fromkeys(
        ("deepseek_v4", "deepseek_ref"),
        Architecture(_deepseek_v4, caveat="The cache leaves out the compressors' state, some MiB for each request."),
    ),
    **dict.fromkeys(("minimax_m3", "minimax_m3_vl"), Architecture(_minimax_m3)),
    "cohere": Architecture(_cohere, _TIED),
    "cohere2": Architecture(_cohere, {**_TIED, **_FULL_EVERY_FOURTH}),
    "gemma": Architecture(defaults=_GEMMA),
    "gemma2": Architecture(defaults={**_GEMMA2, "sliding_window_pattern": 2}),
    "gemma3": Architecture(defaults=_GEMMA3),
    "gemma4": Architecture(_gemma4, {**_TIED, "head_dim": 256, "global_head_dim": 512, "sliding_window_pattern": 6}),
    "gpt_oss": Architecture(defaults={"head_dim": 64, "sliding_window": 128, "sliding_window_pattern": 2}),
    "kimi_linear": Architecture(_kimi_linear),
    "llama4": Architecture(_llama4, {"head_dim": 128, "attention_chunk_size": 8192, "n_shared_experts": 1}),
    "mimo_v2_flash": Architecture(_mimo_v2),
    "minimax_m2": Architecture(_minimax_m2, {"head_dim": 128}),
    "nemotron_h": Architecture(_nemotron_h, {"conv_kernel": 4}),
    "nemotron_nas": Architecture(_nemotron_nas),
    "olmo3": Architecture(defaults=_FULL_EVERY_FOURTH),
    "smollm3": Architecture(defaults={**_TIED, **_QWEN}),
    "step3p7": Architecture(caveat="This config lacks keys that vLLM reads for Step, so its sizes may be simplified."),
}
