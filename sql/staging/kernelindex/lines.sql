-- Each line of every export, with the digest of its manifest worked out again.
with parsed as (select record_id, version_id, last_version_id, is_private, record as line from raw_records),

split as (
    select
        record_id, version_id, last_version_id, is_private,
        line ->> 'table' as table_name,
        line -> 'row' as fields,
        map {
            'operations': 'semanticDigest', 'workloads': 'workloadDigest', 'implementations': 'implementationDigest',
            'benchmark_runs': 'runDigest', 'model_revisions': 'modelDigest', 'serving_stack_revisions': 'stackDigest',
            'serving_configurations': 'configurationDigest', 'serving_workloads': 'workloadDigest',
            'serving_runs': 'runDigest'
        }[table_name] as digest_field
    from parsed
),

hashed as (
    select *, case when digest_field is not null then hashed_part(
        if(table_name = 'benchmark_runs', fields -> '$.manifest.run', fields -> 'manifest')
    ) end as manifest
    from split
)

select
    * exclude (digest_field),
    fields ->> 'id' as id,
    case when manifest is not null then digest_of(manifest) end as digest,
    case
        when table_name is null or not is_object(fields) then rejected('MALFORMED_ROW', 'the line is not {table, row}')
        when digest_field is not null then if_differs(digest_field, fields ->> digest_field, digest)
    end as rejection
from hashed
