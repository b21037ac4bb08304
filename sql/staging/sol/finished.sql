-- A run for each submission whose evaluation is over. There are many, so manifests are written out in canonical order.
-- fills: runs, implementations
with settings as (
    select
        kernel_id, gpu_type, stack, is_timed, comparison_key, operation_digest, workload_digest, protocol_digest,
        environment_digest, json_text(board) as benchmark_json,
        canonical_json(
            to_json({'dtypes': cohorts.dtypes, 'productsTested': [gpu], 'hardwareArchitectures': [architecture]})
        ) as support_json
    from cohorts join (select kernel_id, board from kernels) using (kernel_id)
),

implemented as (
    select
        *,
        to_milliseconds(coalesce(finished_at, submitted_at)) as observed_at,
        concat(
            '{"apiVersion":"kernelindex.dev/v1alpha1","kind":"ImplementationRevision","spec":{',
            '"callable":{"language":"unknown"},"licensing":{},"operation":{"specDigest":"', operation_digest,
            '"},"projectRevision":{"version":"submission-', submission_id, '"},"support":', support_json, '}}'
        ) as implementation_manifest,
        digest_of(implementation_manifest) as implementation_digest
    from attempts join settings using (kernel_id, gpu_type, stack)
    where is_timed = (latency_ms is not null)
        and (is_timed or status not in ('queued', 'running', 'pending_result'))
),

described as (
    select *, concat(
        '{"apiVersion":"kernelindex.dev/v1alpha1","kind":"BenchmarkRun","spec":{"environmentDigest":"',
        environment_digest, '","implementationDigest":"', implementation_digest, '","observedAt":"',
        iso_time(observed_at), '","protocolDigest":"', protocol_digest, '","sourceNative":{"benchmark":', benchmark_json,
        ',"externalId":"', submission_id, '",',
        '"metrics":{' || nullif(concat_ws(',',
            '"avg_speedup":' || json_number(speedup), '"fast_1_count":' || cases_faster,
            '"fast_1_total":' || cases_total, '"latency_ms":' || json_number(latency_ms),
            '"sol_score":' || json_number(sol_score)
        ), '') || '},',
        '"source":"sol-execbench"},"status":"', status, '",',
        '"timing":{"latencyNs":{"mean":' || json_number(latency_ns) || '},"primaryStatistic":"mean"},',
        '"workloadDigest":"', workload_digest, '"}}'
    ) as run_manifest
    from implemented
)

select
    attempt_key as run_key, attempt_key, status, sol_score, speedup, cases_faster, cases_total, observed_at,
    comparison_key, operation_digest, implementation_digest, implementation_manifest, run_manifest,
    digest_of(run_manifest) as run_digest,
    latency_ns as value,
    'submission-' || submission_id as implementation,
    'unknown' as language
from described
