-- Measured deployments, with their layouts put right. Their times are means. Most were copied from InferenceX.
-- fills: serving_measurements
with counted as (
    select
        *, greatest(moe_tp_size, 1)::double * greatest(moe_ep_size, 1) as expert_gpus, attention_dp_size > 1 as has_dp,
        -- InferenceX states tp × ep GPUs for one node.
        is_copy and (moe_tp_size = moe_ep_size and expert_gpus >= 16 or has_dp and tp_size = attention_dp_size) as is_squared,
        try_cast(if(is_squared, sqrt(expert_gpus), greatest(tp_size, expert_gpus)) as integer) as server_gpus,
        -- Its early disaggregated runs state only their total, and were taken for one server.
        mode = 'agg' and is_copy and system = 'gb200' and tp_size > 8 as has_only_total,
        mode = 'agg' and not has_only_total as is_one_server,
        try_cast(greatest(prefill_tp_size::double * prefill_attention_dp_size, prefill_moe_tp_size::double * prefill_moe_ep_size)
            as integer) as prefill_size,
        try_cast(greatest(decode_tp_size::double * decode_attention_dp_size, decode_moe_tp_size::double * decode_moe_ep_size)
            as integer) as decode_size
    from latest_rows('deployment_rows')
)

select
    row_key as run_key, model_path as model, system as gpu,
    case when mode = 'disagg' then try(nullif(prefill_num_workers * prefill_size, 0)) end as prefill_gpus,
    if(mode = 'agg', server_gpus, try(prefill_gpus + nullif(decode_num_workers * decode_size, 0))) as gpus,
    backend as library, serving_version(backend_version, image) as version,
    serving_dtype(coalesce("precision", 'bf16'), model_path, gpu) as dtype,
    case when is_one_server then server_gpus when gpus > prefill_gpus then decode_size end as tp,
    case
        when is_one_server then if(is_squared, server_gpus, greatest(moe_ep_size, 1))
        when gpus > prefill_gpus then greatest(decode_moe_ep_size, 1)
    end as ep,
    case
        when is_one_server and has_dp then least(server_gpus, attention_dp_size)
        when is_one_server then server_gpus // least(greatest(tp_size, 1), server_gpus)
        when gpus > prefill_gpus then greatest(decode_attention_dp_size, 1)
    end as dp,
    not is_one_server as is_disaggregated,
    -- Of the copies that can be told in InferenceX, those from its database have no speculation, and others often have.
    case when is_from_database then 'none' end as speculation,
    concurrency, isl as nominal_input_tokens, osl as nominal_output_tokens,
    if(is_copy, inferencex_mean(isl), isl) as input_tokens, if(is_copy, inferencex_mean(osl), osl) as output_tokens,
    case when is_copy then 'inferencex' end as load_generator, case when is_copy then 'inferencex' end as copy_of,
    'mean' as statistic, silicon_tpot_ms as tpot_ms, as_positive(silicon_ttft_ms) as ttft_ms, observed_at,
    load_id, first_seen_at, last_seen_at, withdrawn_at, is_private
from counted
