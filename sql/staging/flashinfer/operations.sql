-- Each definition's operation. The mid-2025 format says `type` for `op_type`.
with defined as (
    select
        row_key as operation,
        record ->> 'description' as description,
        defined_operation(record, coalesce(record ->> 'op_type', record ->> 'type')) as operation_manifest
    from latest_rows('definition_rows')
)

select
    *,
    digest_of(operation_manifest) as operation_digest,
    operation_manifest::json -> '$.spec.axes' as declared_axes,
    elements(operation_manifest::json -> '$.spec.inputs') as declared_inputs
from defined
