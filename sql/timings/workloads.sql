-- A row of schemas/runner/timing_workloads.sql for each row of distinct_workloads.
-- The few distinct operations and dtypes are worked out apart from the many cases.
with kinds as (
    select
        kind_hash, source, coalesce(family, operation) as family,
        digest_of(timing_operation(source, operation, family)) as operation_digest,
        timing_dtype(dtype) as input_dtype,
        nullif(timing_dtype(weight_dtype), input_dtype) as weight_dtype,
        timing_dtype(output_dtype) as output_dtype,
        snake_case(scaling) as scaling
    from (select distinct * exclude (workload_hash, axes, more_axes) from distinct_workloads)
),

cases as (
    select workload_hash, kind_hash, canonical_json(json_strip_nulls(
        case when more_axes is null then listed else json_merge_patch(to_json(more_axes), json_strip_nulls(listed)) end
    )) as axes
    from (select *, coalesce(to_json(axes), '{}') as listed from distinct_workloads)
),

digested as (
    select *, digest_of(
        timing_workload_manifest(operation_digest, axes, input_dtype, weight_dtype, output_dtype, scaling)
    ) as workload_digest
    from cases join kinds using (kind_hash)
)

select *, id_of(workload_digest) as workload_id from digested
