"""The aggregated runs of NVIDIA's silicon_sample.csv, with their layouts put right."""

from pathlib import Path

from warehouse.core.database import Connection, Row, literal, rows

CONFIGS = {
    "meta-llama/Llama-3.1-70B": "meta-llama/Meta-Llama-3.1-70B",
    "meta-llama/Llama-3.1-8B-Instruct": "meta-llama/Meta-Llama-3.1-8B",
    "nvidia/Llama-3.1-8B-Instruct-FP8": "meta-llama/Meta-Llama-3.1-8B",
    "nvidia/Qwen3-32B-NVFP4": "Qwen/Qwen3-32B",
    "deepseek-ai/DeepSeek-V3": "deepseek-ai/DeepSeek-R1",
    "nvidia/DeepSeek-R1-NVFP4": "deepseek-ai/DeepSeek-R1",
    "nvidia/DeepSeek-V3.1-NVFP4": "deepseek-ai/DeepSeek-R1",
    "zhipuai/GLM-5": "zai-org/GLM-5",
}
RUNS = r"""
    with stated as (
        select
            *, greatest(moe_tp_size, 1) * greatest(moe_ep_size, 1) as expert_gpus,
            coalesce(attention_dp_size, 0) > 1 as has_dp,
            -- InferenceX counts tp × ep GPUs on one node.
            (moe_tp_size = moe_ep_size and expert_gpus >= 16) or (has_dp and tp_size = attention_dp_size) as is_squared,
            case when is_squared then sqrt(expert_gpus)::integer else greatest(tp_size, expert_gpus) end as gpus
        from read_csv({path}) where mode = 'agg'
    )

    select distinct
        model_path as model, replace(system, '_sxm', '') as gpu, backend as library,
        case when model_path not like '%gpt-oss%' then replace(moe_quant_mode, '_wo', '') end as dtype,
        gpus::integer as tp,
        case when is_squared then gpus else greatest(moe_ep_size, 1) end::integer as ep,
        case when has_dp then least(gpus, attention_dp_size) else gpus // least(tp_size, gpus) end::integer as dp,
        coalesce(try_cast(regexp_extract(silicon_data_source, 'concurrency=(\d+)', 1) as integer), batch_size) as batch,
        isl as input_tokens, osl as output_tokens, round(silicon_tpot_ms, 2) as tpot_ms
    from stated order by all
"""


def measured_runs(connection: Connection, path: Path) -> list[Row]:
    """A run that the file repeats, often with rounded times, counts once."""
    found = rows(connection, RUNS.format(path=literal(str(path))))
    named = (run | {"model": CONFIGS.get(run["model"], run["model"])} for run in found)
    return list({tuple(run.values()): run for run in named}.values())
