-- Each run once. Only the reply of the latest runs has its image and its means, so those are kept when it leaves that.
-- fills: serving_measurements
with details as (
    select
        row_key, is_private_record as is_private, arg_max(as_name(image), (last_version_id, record_id)) as known_image,
        arg_max(1e3 * as_positive(metrics.mean_tpot), (last_version_id, record_id)) as mean_tpot_ms
    from run_rows where rejection is null group by all
),

counted as (
    select
        *, as_flag(disagg) as is_disaggregated,
        -- A few early disaggregated runs give their total as each count, and as tp.
        is_disaggregated and as_flag(is_multinode) is not true as has_only_total,
        case when is_disaggregated and not has_only_total then as_size(num_decode_gpu) end as decode_gpus,
        case when is_disaggregated and not has_only_total then as_size(num_prefill_gpu) end as prefill_gpus,
        coalesce(as_size(decode_num_workers), 1) as workers,
        -- Without disaggregation, the stated counts are tp × ep.
        case
            when not is_disaggregated then as_size(decode_tp) * workers
            when has_only_total then as_size(decode_tp)
            else decode_gpus + prefill_gpus
        end as gpus
    from latest_rows('run_rows') left join details using (row_key, is_private)
)

select
    row_key as run_key, coalesce(hub_id, model) as model, serving_gpu(hardware) as gpu, gpus,
    regexp_replace(regexp_replace(framework, '^(dynamo|mori)-', ''), '^trt$', 'trtllm') as library,
    serving_version(
        nullif(regexp_extract(known_image, '(?::v?|:sglang-|atom)(\d+\.\d+\.\d+(?:-?rc\d+)?(?:\.(?:post|pre)\d+)?)', 1), ''),
        known_image
    ) as version,
    serving_dtype("precision", coalesce(hub_id, model), gpu) as dtype,
    case when is_disaggregated then nullif(decode_gpus // workers, 0) else as_size(decode_tp) end as tp,
    case when not has_only_total then as_size(decode_ep) end as ep,
    case when not has_only_total then case when as_flag(decode_dp_attention) then tp else 1 end end as dp,
    is_disaggregated, prefill_gpus, as_name(spec_method) as speculation,
    nullif(json_strip_nulls(to_json({
        'framework': case when contains(framework, '-') then framework end,
        'prefill_workers': case when prefill_gpus is not null then as_size(prefill_num_workers) end,
        'prefill_ep': case when prefill_gpus is not null then as_size(prefill_ep) end,
        'prefill_dp_attention': case when prefill_gpus is not null then as_flag(prefill_dp_attention) end,
        'offload': nullif(offload_mode, 'off')
    }))::varchar, '{}') as server_options,
    as_size(conc) as concurrency, as_size(isl) as nominal_input_tokens, as_size(osl) as nominal_output_tokens,
    inferencex_mean(nominal_input_tokens) as input_tokens, inferencex_mean(nominal_output_tokens) as output_tokens,
    'inferencex' as load_generator, 'median' as statistic, 1e3 * as_positive(metrics.median_tpot) as tpot_ms,
    1e3 * as_positive(metrics.median_ttft) as ttft_ms, mean_tpot_ms,
    -- With disaggregation the output is stated for each decode GPU. Only tput_per_gpu, with the input, is over all GPUs.
    case
        when has_only_total
            then as_positive(metrics.tput_per_gpu) * nominal_output_tokens / (nominal_input_tokens + nominal_output_tokens)
        when is_disaggregated then as_positive(metrics.output_tput_per_gpu) * decode_gpus / gpus
        else as_positive(metrics.output_tput_per_gpu)
    end as output_tokens_per_s_per_gpu,
    as_time(date) as observed_at, as_name(run_url) as url, load_id, first_seen_at, last_seen_at, withdrawn_at, is_private
from counted left join model_keys on model_key = model
