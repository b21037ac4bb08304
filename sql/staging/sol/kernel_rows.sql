-- Every version of every kernel's definition.
-- rejects: a definition that lacks a part
select
    record_id, version_id, last_version_id,
    split_part(input, '/', 2) as row_key,
    record -> 'data' as definition,
    as_name(definition ->> 'name') as board,
    coalesce(
        if_missing('name', definition ->> 'name', board),
        if_missing('axes', definition ->> 'axes', nullif(is_object(definition -> 'axes'), false)),
        if_missing('inputs', definition ->> 'inputs', nullif(is_object(definition -> 'inputs'), false)),
        if_missing('outputs', definition ->> 'outputs', nullif(is_object(definition -> 'outputs'), false)),
        if_missing('workloads', definition ->> 'workloads', nullif(is_array(definition -> 'workloads'), false))
    ) as rejection
from with_last_version('kernel_records')
where kind = 'kernel'
