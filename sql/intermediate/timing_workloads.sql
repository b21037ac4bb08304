-- Each workload of the timings, with typed axes and the work that they imply.
-- materialize: internal
-- grain: workload_id
-- partition: operation_digest by timing_workload_versions
-- kind_id: Stands for its dtypes, and for whether it has a window.
-- sweep_size: Its size along the axis that its family is usually swept on.
-- sweep_id: Equal for workloads that differ in that size alone.
-- own_axes: Those of its manifest, where `axes` are a reading of them in the vocabulary.
-- options_id: Equal for workloads that one estimate may rest on. Null if none may.
with readings as (
    select distinct operation_digest, operation, read_family(source, operation) as read_family
    from staged_timing_configs
    where read_family is not null
),

workloads as (
    select
        * exclude (origin, precedence, operation, read_family) replace (
            coalesce(read_family, family) as family,
            case
                when read_family is null then axes
                else canonical_json(json_merge_patch(axes, vocabulary_patch(read_family, operation, own)))
            end as axes
        ),
        case when read_family is not null then staged.axes end as own_axes,
        -- Those tables that name no dtype are of bf16 activations.
        coalesce(weight_dtype, input_dtype, case when read_family is not null then 'bf16' end) as dtype
    from (
        select *, case when read_family is not null then own_axes_of(axes) end as own
        from staged_timing_workloads left join readings using (operation_digest)
        where is_changed(operation_digest)
    ) as staged
)

select
    * exclude (sweep_axis, swept_size, own),
    slice_sizes(family, axes) as slice_sizes,
    case when is_whole_shape(slice_sizes) and dtype is not null then slice_options(family, axes, "window", kv_len - q_len) end
        as slice_options,
    case when slice_options is not null then hash(slice_options, input_dtype, dtype, output_dtype, scaling) end as options_id,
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
