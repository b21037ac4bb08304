-- Every source's serving runs and MLPerf's, with the sizes of their models and GPUs.
-- materialize: scratch
with together as (
    select
        * exclude (precedence) replace (
            regexp_replace(model, '^(?:[/~.]|\w:\\).*[/\\]([^/\\]+)[/\\]?$', '\1') as model, serving_gpu(gpu) as gpu
        ),
        origin as source
    from staged_serving_measurements
    union all by name
    select
        run_key, source, origin, model, accelerator as gpu, total_accelerators as gpus, dtype,
        value / nullif(total_accelerators, 0) as output_tokens_per_s_per_gpu, 'loadgen' as load_generator,
        to_json({'round': round, 'scenario': scenario}) as protocol, to_json({'software': software}) as server_options,
        workload_digest, observed_at, url, load_id, first_seen_at, last_seen_at, withdrawn_at, is_private,
        is_eligible or withdrawn_at is not null as is_valid
    from fact_serving_runs join dim_serving_configurations using (configuration_digest)
),

sizes as (
    select model, config, parameters, active_billions, cache_bytes
    from (select distinct model from together) join served_models on regexp_full_match(model, pattern)
)

from with_known_gpu('together', 'known_gpus', any_vendor := true) left join sizes using (model)
