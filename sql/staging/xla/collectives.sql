-- A collective's time is its bytes over its throughput. The shape is the output's, which a reduce-scatter has divided.
-- fills: timings
-- rejects: Permutes, entries without a throughput, and entries of an unknown device or with unreadable fields.
with entries as (
    select
        record_id, record ->> '$.device' as device, replace(record ->> '$.opcode', '-', '_') as opcode,
        lower(record ->> '$.element_type') as element, as_count(record ->> '$.elements') as elements,
        as_count(record ->> '$.num_devices_per_group') as gpus, as_count(record ->> '$.num_replica_groups') as groups,
        as_number(record ->> '$.network_throughput_bytes_per_sec') as throughput,
        case element when 'f32' then 'fp32' when 'f16' then 'fp16' else element end as dtype,
        try(elements * dtype_bits(dtype) // 8 * case when opcode = 'reduce_scatter' then gpus else 1 end) as bytes
    from raw_records
)

select
    record_id,
    coalesce(
        case
            when opcode = 'collective_permute' then rejected('OUT_OF_SCOPE', 'it is a permute, which has no group')
            when gpu is null then rejected('UNKNOWN_GPU', 'its device is ' || device)
            when coalesce(throughput, 0) <= 0 then rejected('NO_MEASUREMENT', 'it has no throughput')
        end,
        if_missing('its size', element, bytes), if_missing('its group', gpus, gpus)
    ) as rejection,
    opcode as operation, 'collective' as family, dtype,
    {'kind': opcode, 'gpus': gpus, 'bytes': bytes, 'groups': nullif(groups, 1)} as axes,
    gpu, gpus as gpu_count, 'xla' as library, 'compiled_program' as timer, 'median' as statistic, 's' as unit,
    bytes / nullif(throughput, 0) as value,
    case when is_rounded then value * 5e6 / nullif(throughput, 0) end as margin,
    concat_ws(' ',
        'The time includes XLA''s runtime, which is much of it for a small message.',
        case when groups > 1 then 'Several such groups ran at once.' end,
        case when is_rounded and throughput < 1e8 then 'The throughput is rounded to 0.01 GB/s, which is coarse here.' end,
        case when device = 'sm_90' then 'The table names only sm_90, which is taken for an H100.' end
    ) as caveat
from entries left join (values
    ('sm_90', 'NVIDIA H100', false), ('sm_100_B200', 'NVIDIA B200', false), ('sm_100_GB200', 'NVIDIA GB200', true),
    ('sm_103', 'NVIDIA GB300', true), ('gfx950', 'AMD Instinct MI350X or MI355X', false)
) as devices(device, gpu, is_rounded) using (device)
