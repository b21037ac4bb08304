-- Each workload of the timings, with typed axes and the work that they imply.
-- materialize: internal
-- grain: workload_id
-- partition: operation_digest by timing_workload_versions
-- kind_id: Stands for its dtypes, and for whether it has a window.
-- sweep_size: Its size along the axis that its family is usually swept on.
-- sweep_id: Equal for workloads that differ in that size alone.
with workloads as (
    select * exclude (origin, precedence), coalesce(weight_dtype, input_dtype) as dtype
    from staged_timing_workloads
    where is_changed(operation_digest)
)

select
    * exclude (sweep_axis, swept_size),
    (hash(input_dtype, weight_dtype, output_dtype, scaling, "window" is null) >> 33)::integer as kind_id,
    coalesce(kv_len, swept_size, batch, try_cast(regexp_extract(axes, '"num_tokens":(\d+)', 1) as bigint)) as sweep_size,
    hash(kind_id, case
        -- A prefill's cache grows with its new tokens.
        when ends_with(family, '_prefill') and kv_len is not null
            then concat(regexp_replace(axes, '"(kv|q)_len":\d+', '', 'g'), kv_len - q_len)
        when kv_len is not null then regexp_replace(axes, '"kv_len":\d+', '')
        when swept_size is not null then replace(axes, concat('"', sweep_axis, '":', swept_size), '')
        else regexp_replace(axes, '"(batch|num_tokens)":\d+', '', 'g')
    end) as sweep_id
from with_work('workloads')
