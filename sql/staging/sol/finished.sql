-- A run for each submission whose evaluation is over.
-- fills: runs, implementations
with described as (
    select
        attempt_key as run_key, attempt_key, status, sol_score, speedup, cases_faster, cases_total,
        comparison_key, operation_digest, workload_digest, protocol_digest, environment_digest,
        latency_ns as value,
        to_milliseconds(coalesce(finished_at, submitted_at)) as observed_at,
        'submission-' || submission_id as implementation,
        'unknown' as language,
        manifest_of('ImplementationRevision', {
            'operation': {'specDigest': operation_digest},
            'projectRevision': {'version': 'submission-' || submission_id},
            'callable': {'language': 'unknown'},
            'support': {'dtypes': dtypes, 'productsTested': [gpu], 'hardwareArchitectures': [architecture]},
            'licensing': '{}'::json
        }) as implementation_manifest,
        {
            'timing': mean_timing(latency_ns),
            'sourceNative': {
                'source': 'sol-execbench',
                'benchmark': board,
                'externalId': submission_id,
                'metrics': case when coalesce(sol_score, latency_ms, speedup, cases_faster, cases_total) is not null then {
                    'sol_score': sol_score, 'latency_ms': latency_ms, 'avg_speedup': speedup,
                    'fast_1_count': cases_faster, 'fast_1_total': cases_total
                } end
            }
        } as run_spec
    from attempts join cohorts using (kernel_id, gpu_type, stack)
    where is_timed = (latency_ms is not null)
        and (is_timed or status not in ('queued', 'running', 'pending_result'))
)

from with_run_digest('described')
