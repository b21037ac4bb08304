-- Each serving run's line, with its cohort key worked out again.
with runs as (select *, manifest::json -> 'spec' as spec from lines where table_name = 'serving_runs')

select
    runs.record_id,
    runs.id,
    runs.fields,
    coalesce(nullif(serving_run_key(runs.spec), ''), 'kernelindex:' || runs.digest) as natural_key,
    if((runs.spec ->> '$.sourceNative.source') = 'mlperf-inference', 'mlperf',
        coalesce(runs.spec ->> '$.sourceNative.source', 'unknown')) as source,
    runs.digest as run_digest,
    runs.manifest as run_manifest,
    serving_cohort_key(runs.spec, workloads.spec) as cohort_key,
    models.manifest as model_manifest,
    workloads.manifest as workload_manifest,
    configurations.manifest as configuration_manifest,
    stacks.manifest as stack_manifest,
    runs.fields ->> '$.manifest.metadata.sourceRefs[0].url' as url,
    coalesce(
        runs.rejection,
        case when list_count([model_manifest, workload_manifest, configuration_manifest, stack_manifest]) < 4
            then rejected('MISSING_REFERENCE', 'its model, workload, configuration or stack is missing or was rejected')
        end,
        if_differs('cohortKey', runs.fields ->> 'cohortKey', cohort_key)
    ) as rejection
from runs
left join (
    from manifests where table_name = 'model_revisions'
) as models on models.digest = (runs.spec ->> 'modelDigest')
left join (from manifests where table_name = 'serving_workloads') as workloads
    on workloads.digest = (runs.spec ->> 'workloadDigest')
left join (from manifests where table_name = 'serving_configurations') as configurations
    on configurations.digest = (runs.spec ->> 'configurationDigest')
left join (from manifests where table_name = 'serving_stack_revisions') as stacks
    on stacks.digest = (configurations.spec ->> 'stackDigest')
