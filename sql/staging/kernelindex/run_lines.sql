-- Each kernel run's line, with its keys worked out again and its place among our sources' boards.
with slugs as (select id, max(fields ->> 'slug') as slug from lines where table_name = 'sources' group by id),

runs as (select *, manifest::json -> 'spec' as spec from lines where table_name = 'benchmark_runs'),

linked as (
    select
        runs.record_id, runs.id, runs.fields, runs.spec, runs.rejection as line_rejection,
        runs.manifest as run_manifest,
        runs.digest as run_digest,
        coalesce(runs.spec ->> '$.sourceNative.source', slug, 'unknown') as native_source,
        operations.digest as operation_digest,
        operations.fields ->> 'name' as operation,
        workloads.manifest as workload_manifest,
        implementations.digest as implementation_digest,
        hashed_part(runs.fields -> '$.manifest.protocol') as protocol_manifest,
        hashed_part(runs.fields -> '$.manifest.environment') as environment_manifest,
        runs.spec ->> '$.timing.primaryStatistic' as timed_statistic,
        case
            when timed_statistic is not null then 'latency:' || timed_statistic || ':ns'
            else (runs.spec ->> '$.measurements[0].metric') || ':' || (runs.spec ->> '$.measurements[0].statistic')
                || ':' || (runs.spec ->> '$.measurements[0].unit')
        end as metric_label,
        as_number(if(
            timed_statistic is null,
            runs.spec ->> '$.measurements[0].value',
            text_of(as_map(runs.spec -> '$.timing.latencyNs')[timed_statistic])
        )) as value
    from runs
    left join slugs on slugs.id = (runs.fields ->> 'sourceId')
    left join (from manifests where table_name = 'workloads') as workloads
        on workloads.digest = (runs.spec ->> 'workloadDigest')
    left join (from manifests where table_name = 'operations') as operations
        on operations.digest = (workloads.spec ->> 'operationSpecDigest')
    left join (from manifests where table_name = 'implementations') as implementations
        on implementations.digest = (runs.spec ->> 'implementationDigest')
),

placed as (
    select
        *,
        case
            when native_source = 'sol-execbench' then 'sol'
            when native_source = 'gpumode-kernelbot' then 'kernelbot'
            when native_source = 'flashinfer-bench' then 'flashinfer'
            when starts_with(native_source, 'liger') then 'liger'
            else native_source
        end as source,
        coalesce(spec ->> '$.sourceNative.benchmark', operation, operation_digest) as benchmark,
        as_id(regexp_extract(spec ->> '$.sourceNative.externalId', '^(submission/)?(\d+)$', 2)) as submission_id,
        case
            when source = 'kernelbot' then try_cast(regexp_extract(benchmark, '/(\d+)$', 1) as integer)
        end as case_index,
        nullif(
            regexp_extract(environment_manifest::json ->> '$.spec.hardware.formFactor', '^runner:(.+)', 1), ''
        ) as runner,
        nullif(snake_case(spec ->> 'status'), '') as status,
        to_milliseconds(as_time(spec ->> 'observedAt')) as observed_at
    from with_cohort('linked')
)

select
    *,
    -- The key that the measuring source would give it, where the export tells enough.
    coalesce(
        case
            when source = 'sol' then 'sol:' || submission_id
            when source = 'kernelbot'
                then 'kernelbot:' || submission_id || coalesce('/cases/' || case_index, '/' || runner)
        end,
        'kernelindex:' || left(
            sha256(concat_ws('/', comparison_key, iso_time(observed_at), fields ->> '$.manifest.run.metadata.title')),
            24
        )
    ) as natural_key,
    coalesce(
        line_rejection,
        case
            when workload_manifest is null then rejected('MISSING_REFERENCE', 'its workload is missing or was rejected')
            when operation_digest is null then rejected('MISSING_REFERENCE', 'its operation is missing or was rejected')
            when implementation_digest is null
                then rejected('MISSING_REFERENCE', 'its implementation is missing or was rejected')
        end,
        if_differs('protocolDigest', spec ->> 'protocolDigest', protocol_digest),
        if_differs('environmentDigest', spec ->> 'environmentDigest', environment_digest),
        if_differs('protocolKey', coalesce(fields ->> 'protocolKey', protocol_digest), protocol_digest),
        if_differs('environmentKey', coalesce(fields ->> 'environmentKey', environment_digest), environment_digest),
        if_differs('correctnessKey', coalesce(fields ->> 'correctnessKey', correctness_key), correctness_key),
        if_differs('comparisonKey', fields ->> 'comparisonKey', comparison_key),
        case when value is not null and not coalesce(regexp_full_match(metric_label, '[^:]+:[^:]*:[^:]+'), false)
            then rejected('MALFORMED_FIELD', 'its first measurement lacks a metric, a statistic or a unit')
        end,
        if_missing('status', spec ->> 'status', status),
        if_missing('observedAt', spec ->> 'observedAt', observed_at)
    ) as rejection
from placed
