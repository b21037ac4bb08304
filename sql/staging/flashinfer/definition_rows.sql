-- Every version of every definition.
-- rejects: a definition without a name, axes, inputs or outputs
select
    record_id, version_id, last_version_id, record,
    as_name(record ->> 'name') as row_key,
    coalesce(
        if_missing('name', record ->> 'name', row_key),
        if_missing('axes', record ->> 'axes', nullif(is_object(record -> 'axes'), false)),
        if_not_sizes('axes', json_extract(record, '$.axes.*.value')),
        if_missing('inputs', record ->> 'inputs', nullif(is_object(record -> 'inputs'), false)),
        if_missing('outputs', record ->> 'outputs', nullif(is_object(record -> 'outputs'), false))
    ) as rejection
from documents
where class = 'definition'
