"""Made-up configs, with the keys of each kind of architecture."""

from functools import cache

from warehouse.core.database import scratch_connection
from warehouse.workloads.blocks.formats import BY_NAME
from warehouse.workloads.checkpoints.files import Checkpoint
from warehouse.workloads.checkpoints.model import model_of
from warehouse.workloads.deployment import Deployment

DENSE = {
    "model_type": "llama", "hidden_size": 8192, "intermediate_size": 28672, "num_hidden_layers": 80,
    "num_attention_heads": 64, "num_key_value_heads": 8, "vocab_size": 128256,
}  # fmt: skip
LATENT = DENSE | {
    "model_type": "deepseek_v3", "hidden_size": 7168, "intermediate_size": 18432, "num_hidden_layers": 61,
    "num_attention_heads": 128, "vocab_size": 129280, "n_routed_experts": 256, "n_shared_experts": 1,
    "num_experts_per_tok": 8, "moe_intermediate_size": 2048, "first_k_dense_replace": 3, "q_lora_rank": 1536,
    "kv_lora_rank": 512, "qk_nope_head_dim": 128, "qk_rope_head_dim": 64, "v_head_dim": 128,
}  # fmt: skip
SPARSE = LATENT | {"model_type": "deepseek_v32", "index_topk": 2048, "index_n_heads": 64, "index_head_dim": 128}
SMALL = DENSE | {"hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 4, "num_attention_heads": 32}
EXPERTS = SMALL | {
    "model_type": "qwen3_moe",
    "num_experts": 64,
    "num_experts_per_tok": 4,
    "moe_intermediate_size": 1536,
}
DELTA_NET = SMALL | {
    "model_type": "qwen3_5", "head_dim": 128, "linear_num_value_heads": 32, "linear_num_key_heads": 16,
    "linear_key_head_dim": 128, "linear_value_head_dim": 128,
}  # fmt: skip
KDA = LATENT | {
    "model_type": "kimi_linear", "num_hidden_layers": 4,
    "linear_attn_config": {"num_heads": 32, "head_dim": 128, "kda_layers": [1, 2, 3]},
}  # fmt: skip
MAMBA = SMALL | {
    "model_type": "nemotron_h", "hybrid_override_pattern": "M-M*", "mamba_num_heads": 128, "mamba_head_dim": 64,
    "n_groups": 8, "ssm_state_size": 128,
}  # fmt: skip
COMPRESSED = EXPERTS | {
    "model_type": "deepseek_v4", "head_dim": 512, "qk_rope_head_dim": 64, "q_lora_rank": 1024, "o_groups": 8,
    "o_lora_rank": 1024, "sliding_window": 128, "index_topk": 512, "index_n_heads": 64, "index_head_dim": 128,
    "compress_ratios": [0, 4, 128, 4, 0], "hc_mult": 4,
}  # fmt: skip
FP8_BLOCKS = {"quantization_config": {"quant_method": "fp8", "weight_block_size": [128, 128]}}
connection = cache(scratch_connection)


def read(config, dtype=None, side_file=None):
    return model_of(connection(), Checkpoint(config, side_file), dtype and BY_NAME[dtype])


def deployed(config, tp=1, ep=1, dp=1, batch=64, input_tokens=4096):
    return Deployment(read(config), tp, ep, dp, batch, input_tokens, 1024)


def kernels(deployment, phase="decode", way=0):
    """By name. Of several ways to do the same work, this one counts."""
    found = {}
    for choice in deployment.kernels(deployment.step(phase, "bf16")):
        for kernel in choice.ways[way]:
            found.setdefault(kernel.name, []).append(kernel)
    return {name: each if each[1:] else each[0] for name, each in found.items()}
