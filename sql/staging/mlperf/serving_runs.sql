-- Each result's manifests, as KernelIndex writes them.
-- fills: serving_runs
with parts as (
    select
        *,
        manifest_of('ModelRevision', {'model': model_title}) as model_manifest,
        manifest_of('ServingWorkload', {
            'dataset': {'name': dataset},
            'streaming': ttft_ms is not null,
            'loadGeneration': if(scenario = 'offline', 'offline', 'open_loop'),
            'arrival': case when scenario <> 'offline' then 'poisson' end,
            'slo': case when ttft_ms is not null then [
                {'metric': 'ttft_ms', 'statistic': 'p99', 'operator': '<=', 'value': ttft_ms, 'unit': 'ms'},
                {'metric': 'tpot_ms', 'statistic': 'p99', 'operator': '<=', 'value': tpot_ms, 'unit': 'ms'}
            ] when request_ms is not null then [
                {'metric': 'request_ms', 'statistic': 'p99', 'operator': '<=', 'value': request_ms, 'unit': 'ms'}
            ] end
        }) as workload_manifest,
        manifest_of('ServingStackRevision', {
            'project': {'name': (record ->> 'Submitter') || ' (MLPerf submitter)'},
            'revision': {'version': left(regexp_replace(record ->> 'Software', '^\s+|\s+$', '', 'g'), 120)},
            'apiProtocol': 'loadgen_sut'
        }) as stack_manifest
    from latest_rows('result_rows')
),

configured as (
    select *, manifest_of('ServingConfiguration', {
        'stackDigest': digest_of(stack_manifest),
        'dtype': nullif(regexp_replace(snake_case(record ->> 'weight_data_types'), '^[^a-z]+', ''), ''),
        'options': {
            'system': left(record ->> 'System', 500),
            'software': left(record ->> 'Software', 500),
            'availability': left(record ->> 'Availability', 500),
            'notes': nullif(left(record ->> 'Notes', 500), '')
        }
    }) as configuration_manifest
    from parts
),

described as (
    select *, manifest_of('ServingRun', {
        'status': 'valid',
        'observedAt': observed_at,
        'modelDigest': digest_of(model_manifest),
        'workloadDigest': digest_of(workload_manifest),
        'configurationDigest': digest_of(configuration_manifest),
        'qualityPolicy': quality_policy,
        'harness': {'name': 'mlperf_loadgen', 'version': round},
        'topology': {
            'acceleratorVendor': nullif(
                regexp_extract(lower(accelerator), '^(nvidia|amd|intel|google|cerebras)(\s|$)', 1), ''
            ),
            'acceleratorModel': accelerator,
            'acceleratorsPerNode': per_node,
            'nodeCount': nodes
        },
        'measurements': [
            {'metric': 'output_token_throughput_tps', 'statistic': 'reported', 'unit': 'tokens_s', 'value': value}
        ],
        'caveats': case
            when (record ->> 'Availability') <> 'available' then ['Availability: ' || (record ->> 'Availability')]
        end,
        'sourceNative': {
            'source': 'mlperf-inference', 'externalId': round || '/' || entry_id, 'benchmark': model,
            'category': 'datacenter', 'division': 'closed', 'scenario': scenario,
            'metrics': {'performance_result': value, 'performance_units': 'Tokens/s'}
        }
    }) as run_manifest
    from configured
)

select
    serving_run_key(run_manifest::json -> 'spec') as run_key,
    'mlperf' as source,
    digest_of(run_manifest) as run_digest,
    serving_cohort_key(run_manifest::json -> 'spec', workload_manifest::json -> 'spec') as cohort_key,
    run_manifest, model_manifest, workload_manifest, configuration_manifest, stack_manifest,
    serving_entry_id(run_manifest::json -> 'spec') as entry_id,
    serving_submitter(stack_manifest) as submitter,
    as_flag(record ->> 'inferred') as is_inferred,
    record ->> 'Details' as url,
    load_id, first_seen_at, last_seen_at, withdrawn_at, is_private
from described
