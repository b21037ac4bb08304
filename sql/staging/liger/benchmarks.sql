-- A run for each row, with an identity derived from the row alone. Liger checks no correctness.
-- fills: operations, cohorts, implementations, attempts, runs
with scaled as (
    select
        *,
        map {'speed': 'latency', 'memory': 'peak_memory'}[metric_name] as usual_metric,
        coalesce(usual_metric, snake_case(metric_name)) as metric_called,
        list_transform([median, p20, p80], lambda y: if(unit_called = 'ns', round(y * ns_per_unit), y)) as quantiles,
        named_operation('liger', operation, kebab_case(operation)) as operation_manifest
    from latest_rows('sheet_rows')
),

manifests as (
    select
        *,
        digest_of(operation_manifest) as operation_digest,
        manifest_of('WorkloadCase', {
            'operationSpecDigest': digest_of(operation_manifest),
            -- The mode column is the truth, so a mode in the config is left out. An absent dtype stays absent.
            'axes': json_merge_patch(
                config,
                json_object('mode', null, 'dtype', dtype_name(regexp_replace(config ->> 'dtype', '^torch\.', ''))),
                json_object(x_name, coalesce(to_json(as_number(x_value)), to_json(x_value)))
            ),
            'tensors': '{}'::json,
            'correctness': {'comparator': 'none'}
        }) as workload_manifest,
        manifest_of('BenchmarkProtocol', {
            'harness': {'name': 'Liger-Kernel benchmarks', 'repository': 'https://github.com/linkedin/Liger-Kernel'},
            'measurement': {
                'timer': if(metric_name = 'memory', 'peak_allocation', 'harness_reported'),
                'primaryStatistic': 'median', 'metric': metric_called, 'mode': mode,
                -- So that a new metric called latency does not join the speed rows.
                'sourceMetric': case when usual_metric is null then metric_name end
            },
            'comparability': {'family': 'liger_kernel'}
        }) as protocol_manifest,
        manifest_of('ExecutionEnvironment', {
            'hardware': {'vendor': coalesce(gpu_vendor(gpu), 'unknown'), 'product': gpu}, 'software': '{}'::json
        }) as environment_manifest,
        case when median is not null then concat_ws(':', metric_called, 'median', unit_called) end as metric_label,
        manifest_of('ImplementationRevision', {
            'operation': {'specDigest': digest_of(operation_manifest)},
            'projectRevision': {'provider': author, 'version': version},
            'callable': {'language': 'python'},
            'licensing': '{}'::json
        }) as implementation_manifest,
        'passed' as status,
        to_milliseconds(submitted_at) as observed_at,
        {
            'measurements': case when median is not null then list_filter(
                list_transform(['median', 'p20', 'p80'], lambda name, number:
                    {'metric': metric_called, 'statistic': name, 'unit': unit_called, 'value': quantiles[number]}),
                lambda measurement: measurement.value is not null
            ) end,
            'sourceNative': {'source': 'liger-kernel', 'benchmark': operation}
        } as run_spec
    from scaled
),

in_cohorts as (from with_cohort('manifests'))

select
    *,
    'liger' as source,
    row_key as run_key,
    row_key as attempt_key,
    operation as board,
    gpu as division,
    'liger:name/' || author as author_key,
    concat_ws(' ', author, operation, version) as implementation,
    'python' as language,
    quantiles[1] as value,
    case when unit_called = 'ns' then quantiles[1] end as latency_ns,
    false as counts_for_failure_rate,
    abs(quantiles[3] - quantiles[2]) / 2 as spread,
    split_part(metric_label, ':', 2) as statistic
from with_run_digest('in_cohorts')
