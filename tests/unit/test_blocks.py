"""From a model's blocks to one GPU's kernels and memory."""

import random

import pytest

from tests.configs import (
    COMPRESSED,
    DELTA_NET,
    DENSE,
    EXPERTS,
    FP8_BLOCKS,
    KDA,
    LATENT,
    MAMBA,
    SMALL,
    SPARSE,
    deployed,
    kernels,
    read,
)
from warehouse.errors import UsageError
from warehouse.workloads.blocks.block import Layout


def sizes(kernel, *names):
    return tuple(kernel.axes[name] for name in names or "nk")


def calls(found):
    return sum(kernel.calls for kernel in found) if isinstance(found, list) else found.calls


def cache_of(config, length, kv_dtype="bf16"):
    return sum(layers * block.cache_bytes(Layout(), length, kv_dtype) for block, _, layers in read(config).blocks)


def test_a_dense_layer_is_split_over_the_gpus():
    found = kernels(deployed({"model_type": "llava", "text_config": DENSE}, tp=4))
    assert [sizes(found[name]) for name in ("qkv", "output", "gate_up", "down")] == [
        (2560, 8192), (8192, 2048), (14336, 8192), (8192, 7168)
    ]  # fmt: skip
    assert (calls(found["all_reduce"]), found["all_reduce"][0].axes["bytes"]) == (160, 2 * 64 * 8192)
    assert kernels(deployed(DENSE | {"head_dim": 256}, tp=16))["qkv"].axes["n"] == (4 + 2) * 256


@pytest.mark.parametrize(("config", "billions"), [(DENSE, 70.55), (LATENT, 671.0), (SPARSE, 671.88)])
def test_the_weights_add_up_to_the_models_size(config, billions):
    assert read(config).parameters / 1e9 == pytest.approx(billions, rel=1e-4)
    assert deployed(config).weight_bytes() == 2 * read(config).parameters


def test_experts_are_divided_by_ep_and_their_width_by_the_rest():
    found = kernels(deployed(LATENT, tp=8, ep=4))
    assert sizes(found["experts"], "experts", "intermediate", "tp", "ep") == (64, 1024, 2, 4)
    assert [found[name].calls for name in ("experts", "shared_down", "down")] == [58, 58, 3]


def test_data_parallelism_divides_the_latent_cache_and_gathers_every_groups_tokens():
    shared, apart = deployed(LATENT, tp=8, ep=8), deployed(LATENT, tp=8, ep=8, dp=8)
    assert shared.cache_bytes("bf16") == 64 * 5120 * 61 * 576 * 2 == 8 * apart.cache_bytes("bf16")
    assert apart.weight_bytes() > shared.weight_bytes()
    found = kernels(apart)
    assert (sizes(found["attention"], "batch", "heads"), found["experts"].axes["tokens"]) == ((8, 128), 64)
    assert "all_reduce" not in found
    for name in ("all_gather", "reduce_scatter"):
        assert (found[name].calls, *sizes(found[name], "gpus", "bytes")) == (58, 8, 64 * 7168 * 2)


def test_cohere_reduces_once_a_layer():
    assert calls(kernels(deployed(SMALL | {"model_type": "cohere2"}, tp=8))["all_reduce"]) == 4


@pytest.mark.parametrize(
    ("config", "variant", "layers", "state", "channels", "a_token"),
    [
        (DELTA_NET, "gdn", 3, 32 * 128 * 128, 8192, 4096),
        (KDA, "kda", 3, 32 * 128 * 128, 12288, 1152),
        (MAMBA, "mamba2", 2, 128 * 64 * 128, 10240, 4096),
    ],
)
def test_a_recurrent_layer_keeps_a_state_and_no_cache(config, variant, layers, state, channels, a_token):
    assert cache_of(config, 1000) == layers * (4 * state + 6 * channels) + 1000 * a_token
    found = kernels(deployed(config, tp=2), "prefill")
    for stage in ("convolution", "recurrence"):
        kernel = found[f"{variant}_{stage}"]
        assert (kernel.calls, *sizes(kernel, "stage", "seq_len")) == (layers, stage, 4096)
        assert kernel.axes["heads"] * kernel.axes["qk_dim"] * kernel.axes["v_dim"] == state / 2


def test_experts_without_a_gate_work_in_their_latent_space():
    keys = {"n_routed_experts": 16, "num_experts_per_tok": 2, "moe_intermediate_size": 512, "moe_latent_size": 1024}
    model = MAMBA | keys | {"hybrid_override_pattern": "E"}
    found = kernels(deployed(model))
    assert sizes(found["experts"], "hidden", "gated") == (1024, False)
    assert (sizes(found["experts_down"]), sizes(found["experts_up"])) == ((1024, 4096), (4096, 1024))
    assert read(model).parameters == 16 * 2 * 512 * 1024 + (16 + 2 * 1024 + 2 * 128256) * 4096


def test_sparse_attention_is_one_kernel_and_a_layer_may_share_an_indexer():
    config = SPARSE | {"num_hidden_layers": 4, "indexer_types": ["full", "shared", "shared", "shared"]}
    whole = kernels(deployed(config, tp=8))["dsa_attention"]
    assert [(k.calls, *sizes(k, "indexer", "heads")) for k in whole] == [(1, True, 16), (3, False, 16)]
    assert (cache_of(config, 1), cache_of(config, 1, "fp8")) == (4 * 1152 + 132, 4 * 656 + 132)
    assert kernels(deployed(SPARSE), way=-1)["attention"].axes["window"] == 2048


def test_compressed_attention_keeps_a_window_and_an_entry_for_several_tokens():
    assert cache_of(COMPRESSED, 1024, "fp8") == 4 * 128 * 584 + 2 * 256 * (584 + 132) + 8 * 584
    found = kernels(deployed(COMPRESSED))
    assert [calls(found[name]) for name in ("csa_attention", "hca_attention", "streams_pre")] == [2, 2, 4]


def test_block_sparse_attention_caches_its_index():
    said = {"sparse_topk_blocks": 16, "sparse_block_size": 128, "sparse_index_dim": 128}
    said["sparse_attention_freq"] = [0, 1, 1, 1]
    config = SMALL | {"model_type": "minimax_m3", "sparse_attention_config": said}
    assert cache_of(config, 1) == 4 * 4096 + 3 * 256
    assert kernels(deployed(config))["msa_attention"].axes["top_k"] == 2048


def test_a_chunked_prefill_is_several_short_ones():
    found = kernels(deployed(SMALL | {"model_type": "llama4"}, input_tokens=20_000), "prefill")
    assert [(k.calls, k.axes["q_len"]) for k in found["chunked_attention"]] == [(6, 8192), (3, 3616)]
    assert (found["attention"].calls, found["attention"].axes["q_len"]) == (1, 20_000)


def test_layers_may_have_sizes_of_their_own():
    whole = {"attention": {"n_heads_in_group": 8}, "ffn": {"ffn_mult": 1.3125}}
    bare = {"attention": {"no_op": True}, "ffn": {"ffn_mult": 0.5}}
    searched = SMALL | {"model_type": "nemotron-nas", "num_hidden_layers": 2, "block_configs": [whole, bare]}
    found = kernels(deployed(searched))
    assert ([k.axes["k"] for k in found["down"]], found["attention"].axes["kv_heads"]) == ([3584, 1536], 4)
    gemma = SMALL | {"model_type": "gemma4", "num_hidden_layers": 6, "sliding_window": 100}
    gemma |= {"attention_k_eq_v": True, "num_global_key_value_heads": 2}
    assert cache_of(gemma, 1000) == 2 * (5 * 100 * 8 * 512 + 1000 * 2 * 1024)
    assert [k.axes["n"] for k in kernels(deployed(gemma))["qkv"]] == [48 * 256, 34 * 512]


@pytest.mark.parametrize(
    ("config", "layout", "cause"),
    [
        (DENSE, (3, 1, 1), "--tp 3 does not divide the 64 attention heads"),
        (DENSE, (2, 2, 1), "has none"),
        (LATENT, (4, 8, 1), "--ep 8 must divide"),
        (DENSE, (0, 1, 1), "--tp takes"),
        (LATENT, (4, 1, 8), "--dp 8 must divide"),
        (DENSE | FP8_BLOCKS | {"intermediate_size": 29568}, (8, 1, 1), "3,696 .* no multiple of the block of 128"),
    ],
)
def test_a_split_that_cannot_be_is_refused(config, layout, cause):
    with pytest.raises(UsageError, match=cause):
        deployed(config, *layout)


def test_block_scaled_experts_are_padded_to_the_block():
    assert kernels(deployed(EXPERTS | FP8_BLOCKS, tp=8))["experts"].axes["intermediate"] == 256
    assert kernels(deployed(EXPERTS, tp=8))["experts"].axes["intermediate"] == 192
    assert read(EXPERTS | FP8_BLOCKS).parameters == read(EXPERTS).parameters


@pytest.mark.parametrize("config", [LATENT, SPARSE, EXPERTS, KDA, COMPRESSED], ids=range(5))
def test_no_layout_loses_a_weight_or_a_request(config):
    chance, whole = random.Random(0), deployed(config)
    for _ in range(10):
        tp = chance.choice((2, 4, 8))
        split = deployed(config, tp, *(chance.choice([n for n in (1, 2, 4, 8) if n <= tp]) for _ in "ed"))
        assert whole.weight_bytes() / tp <= split.weight_bytes() < whole.weight_bytes()
        assert whole.cache_bytes("bf16") / tp <= split.cache_bytes("bf16") <= whole.cache_bytes("bf16")
