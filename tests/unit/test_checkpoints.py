"""Reading a checkpoint's configs as they are."""

import inspect
import json

import pytest

from tests.configs import COMPRESSED, DENSE, EXPERTS, FP8_BLOCKS, LATENT, SMALL, SPARSE, deployed, read
from tests.kwh import ROOT
from warehouse.errors import BadInputError
from warehouse.workloads.blocks.attention import Attention
from warehouse.workloads.blocks.block import Layout
from warehouse.workloads.checkpoints.architectures import ARCHITECTURES
from warehouse.workloads.checkpoints.files import checkpoint_of

ATTENTION, MLP = {"qkv", "output"}, {"gate_up", "down"}
FP8_CACHE = {"num_bits": 8, "type": "float"}


def quantised(config, **said):
    return config | {"quantization_config": said}


def scheme(kind, bits, group=None, **others):
    weights = {"type": kind, "num_bits": bits, "group_size": group}
    return {"quant_method": "compressed-tensors", "config_groups": {"group_0": {"weights": weights, **others}}}


def not_bf16(model):
    return {name: stored.name for name, stored in model.weights(Layout()) if stored.name != "bf16"}


@pytest.mark.parametrize(
    ("said", "dtype", "bits"),
    [
        ({"quant_method": "fp8"}, "fp8", 8),
        (FP8_BLOCKS["quantization_config"], "fp8_block", 8.002),
        ({"quant_method": "modelopt", "quant_algo": "NVFP4"}, "nvfp4", 4.5),
        ({"quant_method": "awq", "bits": 4}, "int4", 4.125),
        (scheme("int", 4, 32), "int4", 4.5),
        (scheme("float", 4, 32), "mxfp4", 4.25),
        (scheme("float", 4, 16), "nvfp4", 4.5),
    ],
)
def test_a_weight_takes_its_bits_and_its_share_of_the_scales(said, dtype, bits):
    deployment, embeddings = deployed(quantised(DENSE, **said)), 2 * 128256 * 8192
    assert not_bf16(deployment.model) == dict.fromkeys(ATTENTION | MLP, dtype)
    in_layers = deployment.model.parameters - embeddings
    assert 8 * (deployment.weight_bytes() - 2 * embeddings) / in_layers == pytest.approx(bits, abs=1e-3)


@pytest.mark.parametrize(
    "keys",
    [
        {"ignore": ["lm_head", "model.layers.*.self_attn*"]},
        {"ignore": ["re:.*self_attn.*"]},
        {"exclude_modules": ["*.attn.*"]},
        {"modules_to_not_convert": ["q_proj", "o_proj", "gate"]},
        {"modules_to_not_convert": [f"language_model.model.layers.{n}.self_attn" for n in range(4)]},
    ],
)
def test_ignored_modules_stay_in_bf16_however_they_are_named(keys):
    assert set(not_bf16(read(quantised(SMALL, quant_method="fp8", **keys)))) == MLP


def test_one_layer_is_told_from_those_whose_number_starts_alike():
    model = read(quantised(DENSE, quant_method="fp8", ignore=["model.layers.1.mlp"]))
    assert [layers for _, formats, layers in model.blocks if "down" in formats] == [79, 1]


def test_only_the_routed_experts_are_quantised_where_the_rest_is_ignored():
    ignored = ["re:.*self_attn.*", "re:.*shared_experts.*", r"re:.*mlp\.(gate|up|down)_proj"]
    assert not_bf16(read(quantised(LATENT, **scheme("int", 4, 32), ignore=ignored))) == {"experts": "int4"}
    assert not_bf16(read(quantised(EXPERTS, quant_method="mxfp4"))) == {"experts": "mxfp4"}
    assert not_bf16(read(COMPRESSED | FP8_BLOCKS | {"expert_dtype": "fp4"}))["experts"] == "mxfp4"


def test_mixed_precision_quantises_what_it_lists():
    listed = {f"model.layers.{n}.mlp.experts.7.up_proj": {"quant_algo": "NVFP4"} for n in range(4)}
    listed |= {"model.layers.0.self_attn.o_proj": {"quant_algo": "FP8"}, "lm_head": {"quant_algo": "W4A16_NVFP4"}}
    model = read(EXPERTS, side_file={"quantization": {"quant_algo": "MIXED_PRECISION", "quantized_layers": listed}})
    assert not_bf16(model) == {"experts": "nvfp4", "output": "fp8", "lm_head": "nvfp4"}
    assert model.head.is_weight_only


def test_a_side_file_counts_unless_the_config_has_its_own_word(tmp_path):
    (tmp_path / "hf_quant_config.json").write_text(json.dumps({"quantization": {"quant_algo": "NVFP4"}}))
    for config, dtype in ((SMALL, "nvfp4"), (SMALL | FP8_BLOCKS, "fp8_block")):
        (tmp_path / "config.json").write_text(json.dumps(config))
        for named in (tmp_path, tmp_path / "config.json"):
            config, side_file = checkpoint_of(None, named)
            assert read(config, side_file=side_file).dtype == dtype


def test_another_dtype_leaves_the_ignored_modules_alone():
    model = read(quantised(SMALL, quant_algo="NVFP4", ignore=["*self_attn*"]), "fp8")
    assert not_bf16(model) == dict.fromkeys(MLP, "fp8")
    assert read(SMALL | FP8_BLOCKS, "fp8").dtype == "fp8_block" and not not_bf16(read(SMALL | FP8_BLOCKS, "bf16"))
    assert read(quantised(SMALL, quant_method="bitsandbytes"), "int4").dtype == "int4"


@pytest.mark.parametrize(
    ("config", "library", "chip", "dtype"),
    [
        (DENSE | FP8_BLOCKS, "vllm", "sm_90", "bf16"),
        (quantised(DENSE, quant_algo="NVFP4"), "trtllm", "sm_100", "bf16"),
        (quantised(DENSE, quant_algo="FP8", kv_cache_quant_algo="FP8"), "trtllm", "sm_90", "fp8"),
        (quantised(DENSE, **scheme("int", 4, 128), kv_cache_scheme=FP8_CACHE), "vllm", "sm_90", "fp8"),
        (COMPRESSED, "vllm", "sm_90", "fp8"),
        (SPARSE, "sglang", "sm_100", "fp8"),
        (SPARSE, "sglang", "sm_90", "bf16"),
    ],
    ids=range(7),
)
def test_the_caches_dtype_is_the_servers_and_not_the_weights(config, library, chip, dtype):
    assert deployed(config).kv_dtype(library, {"architecture": chip}) == dtype


@pytest.mark.parametrize(
    ("keys", "windows"),
    [
        ({"layer_types": ["sliding_attention", "full_attention"] * 40}, {None: 40, 128: 40}),
        ({"model_type": "mistral"}, {128: 80}),
        ({"model_type": "qwen2"}, {None: 80}),
        ({"model_type": "cohere2"}, {None: 20, 128: 60}),
        ({"model_type": "gemma3_text"}, {None: 13, 128: 67}),
    ],
)
def test_windows_follow_each_makers_keys(keys, windows):
    blocks = read(DENSE | {"sliding_window": 128} | keys).blocks
    assert {block.window: layers for block, _, layers in blocks if isinstance(block, Attention)} == windows


def test_the_manual_lists_every_architecture_and_shows_a_real_one():
    manual = (ROOT / "docs" / "models.md").read_text()
    assert [name for name in ARCHITECTURES if f"`{name}`" not in manual] == []
    assert inspect.getsource(ARCHITECTURES["llama4"].layers) in manual


def test_an_absent_key_has_its_architectures_default():
    model = read({"model_type": "gemma3", "text_config": SMALL | {"model_type": "gemma3_text", "vocab_size": None}})
    assert (model.vocabulary, model.blocks[0].block.qk_dim, model.has_tied_embeddings) == (262_208, 256, True)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"model_type": "jamba", "architectures": ["JambaForCausalLM"]}, r"JambaForCausalLM \(jamba\).* not supported"),
        ({"mamba_d_state": 16}, "mamba_d_state"),
        ({"num_kv_shared_layers": 10}, "num_kv_shared_layers"),
        ({"layer_types": ["linear_attention"]}, "linear_attention"),
        ({"hidden_size": "large"}, "hidden_size is large"),
        ({"vocab_size": None}, "no vocab_size"),
        ({"num_hidden_layers": 10**6}, "the limit is 1,000"),
        (quantised({}, quant_method="bitsandbytes"), "bitsandbytes.*--dtype"),
        (quantised({}, quant_method="gptq", bits=4, dynamic={"-:.*": {}}), '"dynamic"'),
        (quantised({}, quant_algo="FP8", kv_cache_quant_algo="NVFP4"), "kv_cache_quant_algo"),
        (quantised({}, **scheme("int", 4, targets=["OddLinear"])), "applies to no module"),
        (quantised({}, quant_method="fp8", ignore=["re:("]), "list of modules"),
    ],
)
def test_what_is_not_understood_is_refused_by_name(keys, cause):
    with pytest.raises(BadInputError, match=cause):
        read(DENSE | keys)
