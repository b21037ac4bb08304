-- Fused mixtures of experts. The time is the sum of two stages that were timed apart.
-- fills: timings
-- rejects: Rows without a time or a GPU, placeholders, and rows whose fields are missing or unreadable.
--   Also the fallback rows that the upstream ignores.
-- incremental: versions
select
    record_id,
    coalesce(rejection, case when _tag = 'flydsl_fallback' then rejected('OUT_OF_SCOPE', 'it is a fallback') end)
        as rejection,
    'moe' as operation, dtype as output_dtype,
    mx_dtype(q_dtype_a, q_type = 'QuantType.per_1x32') as dtype,
    mx_dtype(q_dtype_w, q_type = 'QuantType.per_1x32') as weight_dtype,
    case
        when q_type = 'QuantType.per_Tensor' then 'tensor'
        when q_type = 'QuantType.per_Token' then 'row'
        when regexp_matches(q_type, 'per_\d+x\d+$') then 'block'
    end as scaling,
    {
        'tokens': token, 'hidden': model_dim, 'intermediate': inter_dim, 'experts': expert,
        'top_k': case when topk > 0 then topk end, 'gated': use_g1u1 = 1,
        'activation': lower(replace(act_type, 'ActivationType.', '')), 'weights_in_stage_1': doweight_stage1 = 1,
        'shared_expert_id': shared_expert_id, 'hidden_pad': nullif(hidden_pad, 0),
        'intermediate_pad': nullif(intermediate_pad, 0), 'gate_mode': gate_mode
    } as axes,
    concat_ws(' ',
        concat_ws(' + ', kernelname1, kernelname2), 'block_m=' || block_m, 'ksplit=' || nullif(ksplit, '0'),
        'tiles=' || nullif(concat_ws('x', tile_m, tile_n, tile_k, tile_m2, tile_n2, tile_k2), '')
    ) as implementation,
    case
        when greatest(percent_of(err1), percent_of(err2)) > 5 then 'Over 5% of a stage''s output differs from the reference.'
    end as caveat,
    {'stage_1_us': as_number(us1), 'stage_2_us': as_number(us2), 'stage_1_error': err1, 'stage_2_error': err2} as labels,
    gpu, chip as gpu_architecture, 'aiter' as library, 'torch_profiler' as timer, 'trimmed_mean' as statistic,
    'us' as unit, time_us as value
from with_gpu('raw_moe')
