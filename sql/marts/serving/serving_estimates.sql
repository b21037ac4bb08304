-- What the kernels' tables alone give for each latest run of a plain server. These are estimates and no facts: the
-- constants, corrections and ranges of `kwh model` are fitted to how far they are from the runs.
-- grain: run_key
-- completed_by: warehouse.workloads.serving.run_estimates
-- source: That of the run.
-- config: The model of dim_models that was priced.
-- input_key: Changes whenever the estimate could.
-- prefill_ms: One request's prefill, without the fitted constants. Null if some kernel has no estimate.
-- decode_step_ms: A decode step, likewise.
-- norms: How many norms a step has, each of which adds a fitted time.
with tables as (
    select gpu as tables_gpu, sum(hash(slice_id, points, timing_group_versions.version)) as tables_key
    from build.slice_parts join timing_group_versions using (group_id)
    group by gpu
)

select
    run_key, runs.source, dim_models.model as config,
    hash(
        hash(dim_models.config), hf_quant_config, gpu, library, dtype, tp, ep, dp, concurrency, input_tokens, output_tokens,
        sum(tables_key)
    )::varchar as input_key,
    null::double as prefill_ms, null::double as decode_step_ms, null::integer as norms
from serving_results as runs
join dim_models on dim_models.model = coalesce(runs.config, runs.model)
join tables on starts_with(gpu, tables_gpu)
where is_latest and project is null and request_rate is null and not is_disaggregated and tp = gpus and tpot_ms > 0
    and coalesce(speculation, 'none') = 'none' and library is not null
    and ep + dp + concurrency + input_tokens + output_tokens is not null
group by
    run_key, runs.source, dim_models.model, dim_models.config, hf_quant_config, gpu, library, dtype, tp, ep, dp, concurrency,
    input_tokens, output_tokens
