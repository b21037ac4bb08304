-- Each upstream's definition of each name. Where its files disagree, only the name is known.
with defined as (
    select
        * exclude (record),
        record ->> 'description' as description,
        record ->> 'reference' as reference,
        -- The mid-2025 format says `type` for `op_type`.
        defined_operation(record, coalesce(record ->> 'op_type', record ->> 'type')) as manifest
    from last_in_upstream('definition_rows')
),

agreed as (
    select
        row_key, upstream_id, is_private, is_held, row_key as operation,
        max(last_version_id) as newest_version_id,
        list(input) as inputs,
        count(distinct manifest) = 1 as is_curated,
        case when is_curated then arg_max(description, (last_version_id, record_id)) end as description,
        case when is_curated then arg_max(reference, (last_version_id, record_id)) end as reference,
        if(is_curated, min(manifest), named_operation('flashinfer', row_key, 'uncategorized')) as operation_manifest
    from defined
    group by row_key, upstream_id, is_private, is_held
)

select
    * rename (newest_version_id as last_version_id),
    digest_of(operation_manifest) as operation_digest,
    operation_manifest::json -> '$.spec.axes' as declared_axes,
    elements(operation_manifest::json -> '$.spec.inputs') as declared_inputs
from agreed
