-- A row of schemas/runner/timing_configs.sql for each row of distinct_configs. `scale` converts to the metric's unit,
-- and is null if the metric is unknown or the unit does not fit it.
with conversions as (
    select metric, unit as given_unit, unit, 1::double as scale from source_metrics
    union all
    select metric, given.unit, source_metrics.unit, given.size / kept.size
    from source_metrics join known_units as kept using (unit) join known_units as given using (quantity)
    union all
    select metric, null, unit, 1 from source_metrics  -- A failed case needs no unit.
),

converted as (
    select configs.* rename (unit as given_unit), conversions.unit, scale
    from distinct_configs as configs
    left join conversions on conversions.metric = configs.metric and given_unit is not distinct from configs.unit
    qualify row_number() over (partition by config_hash order by scale <> 1, conversions.unit) = 1
),

manifests as (
    select
        * replace (
            lower(library) as library, coalesce(implementation, lower(library)) as implementation,
            snake_case(status) as status, coalesce(family, operation) as family, nullif(gpu_count, 0) as gpu_count
        ),
        timing_operation(source, operation, family) as operation_manifest,
        digest_of(operation_manifest) as operation_digest,
        manifest_of('ExecutionEnvironment', {
            'hardware': {
                'vendor': coalesce(gpu_vendor(gpu), 'unknown'), 'product': gpu, 'architecture': gpu_architecture,
                'count': case when gpu_count > 1 then gpu_count end
            },
            'software': coalesce(to_json(software), '{}')
        }) as environment_manifest,
        -- The harness is the source, so that two sources never share a cohort.
        manifest_of('BenchmarkProtocol', {
            'harness': {'name': source},
            'measurement': json_merge_patch(
                coalesce(to_json(protocol), '{}'), json_object('timer', timer, 'primaryStatistic', statistic)
            ),
            'comparability': {'family': source || '_timings'}
        }) as protocol_manifest,
        manifest_of('ImplementationRevision', {
            'operation': {'specDigest': operation_digest},
            'projectRevision': {
                'provider': lower(library), 'version': version, 'project': project, 'commit': "commit"
            },
            'callable': {'language': 'unknown', 'symbol': coalesce(implementation, lower(library))},
            'licensing': '{}'::json
        }) as implementation_manifest
    from converted
)

select
    *,
    digest_of(environment_manifest) as environment_digest,
    digest_of(protocol_manifest) as protocol_digest,
    digest_of(implementation_manifest) as implementation_digest,
    cohort_prefix_of(
        correctness_key_of(timing_workload_manifest('', '{}', null, null, null, null)), environment_digest,
        concat_ws(':', metric, statistic, unit), operation_digest, protocol_digest
    ) as cohort_prefix,
    config_id_of(cohort_prefix, implementation_digest, status, caveat, operation_digest, environment_digest) as config_id,
    group_of(operation_digest, environment_digest) as group_id
from manifests
