-- Each distinct way of measuring, on each GPU.
with named as (
    select
        *,
        case measure when 'speed' then 'latency' when 'memory' then 'peak_memory' end as usual_metric,
        coalesce(usual_metric, snake_case(measure)) as metric
    from (select distinct mode, measure, unit, gpu from benchmarks)
)

select
    *,
    row_number() over () as method_id,
    manifest_of('BenchmarkProtocol', {
        'harness': {'name': 'Liger-Kernel benchmarks', 'repository': 'https://github.com/linkedin/Liger-Kernel'},
        'measurement': {
            'timer': if(measure = 'memory', 'peak_allocation', 'harness_reported'),
            'primaryStatistic': 'median', 'metric': metric, 'mode': mode,
            -- So that a new metric called latency does not join the speed rows.
            'sourceMetric': case when usual_metric is null then measure end
        },
        'comparability': {'family': 'liger_kernel'}
    }) as protocol_manifest,
    manifest_of('ExecutionEnvironment', {
        'hardware': {'vendor': coalesce(gpu_vendor(gpu), 'unknown'), 'product': gpu}, 'software': '{}'::json
    }) as environment_manifest,
    digest_of(protocol_manifest) as protocol_digest,
    digest_of(environment_manifest) as environment_digest
from named
