-- A cohort for each kernel, GPU and stack, and another for its runs without a latency. The sentences enter digests.
-- fills: cohorts
-- keeps: kernel_id, gpu_type, stack, is_timed, gpu, architecture, dtypes
with configs as (
    select kernel_id, gpu_type, stack, latency_ms is not null as is_timed from submissions
    union
    -- So that a kernel without results still has its suite and bounds.
    select kernel_id, 'B200', 'v1.1', true from kernels anti join submissions using (kernel_id)
),

named as (select *, 'NVIDIA ' || gpu_type as gpu from configs),

manifests as (
    select
        kernel_id, gpu_type, stack, is_timed, gpu, source, dtypes, operation_digest, workload_manifest,
        coalesce(known.architecture, 'unknown') as architecture,
        manifest_of('BenchmarkProtocol', {
            'harness': {'name': 'SOL-ExecBench evaluation stack', 'version': stack},
            'correctness': {'reference': 'definition reference implementation', 'comparator': 'sol_execbench_eval'},
            'measurement': {'timer': 'harness_reported', 'primaryStatistic': 'mean'},
            'comparability': {
                'family': 'sol_execbench_leaderboard',
                'notes': 'Suite-mean latency and SOL-Score as published by the SOL-ExecBench leaderboard. '
                    || 'Comparable only within one definition, GPU type, and evaluation stack version.'
            }
        }) as protocol_manifest,
        manifest_of('ExecutionEnvironment', {
            'hardware': {'vendor': 'nvidia', 'product': gpu, 'architecture': coalesce(known.architecture, 'unknown')},
            'software': {'libraries': {'evaluation_stack': stack}}
        }) as environment_manifest,
        case when is_timed then 'latency:mean:ns' end as metric_label,
        case when is_timed then 'geomean' end as statistic
    from with_known_gpu('named', 'known_gpus') join kernels using (kernel_id)
)

select
    comparison_key, source, operation_digest, workload_digest, workload_manifest, protocol_digest, protocol_manifest,
    environment_digest, environment_manifest, metric, unit, statistic,
    kernel_id, gpu_type, stack, is_timed, gpu, architecture, dtypes
from with_cohort('manifests')
