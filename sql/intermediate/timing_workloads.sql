-- Each workload of the timings, with typed axes and the work that they imply.
-- materialize: internal
-- grain: workload_id
-- partition: operation_digest by timing_workload_versions
-- kind_id: Stands for its dtypes, and for whether it has a window.
-- sweep_size: Its size along the axis that its family is usually swept on.
-- sweep_id: Equal for workloads that differ in that size alone.
-- least_flops: Its arithmetic or, where that is not known, an amount that it cannot be below.
with workloads as (
    select * exclude (origin, precedence), coalesce(weight_dtype, input_dtype) as dtype
    from staged_timing_workloads
    where is_changed(operation_digest)
)

select
    *,
    (hash(input_dtype, weight_dtype, output_dtype, scaling, "window" is null) >> 33)::integer as kind_id,
    case family
        when 'gemm' then m when 'moe' then tokens when 'collective' then bytes when 'norm' then "rows"
        else coalesce(kv_len, batch, try_cast(regexp_extract(axes, '"num_tokens":(\d+)', 1) as bigint))
    end as sweep_size,
    hash(kind_id, case
        when family in ('gemm', 'moe', 'collective', 'norm') then regexp_replace(axes, '"(m|tokens|bytes|rows)":\d+', '')
        when kv_len is null then regexp_replace(axes, '"(batch|num_tokens)":\d+', '', 'g')
        when ends_with(family, '_prefill') then concat(regexp_replace(axes, '"(kv|q)_len":\d+', '', 'g'), kv_len - q_len)
        else regexp_replace(axes, '"kv_len":\d+', '')
    end) as sweep_id,
    coalesce(flops, case
        -- Experts without a gate, on this rank's share of the tokens.
        when family = 'moe' then 4::double * tokens * top_k * hidden * intermediate / coalesce(nullif(ep, 0), 1)
        -- Heads of 192 and 128, which is less work than attending in the latent space.
        when family = 'mla_prefill' and qk_dim is null
            then 2 * 320 * scored_pairs(q_len, kv_len, mask, "window") * batch * heads
    end) as least_flops
from with_work('workloads')
