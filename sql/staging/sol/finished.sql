-- A run for each submission whose evaluation is over. There are many, so manifests are written out in canonical order.
-- fills: runs, implementations
-- incremental: run_inputs
with implemented as (
    select
        *,
        concat(
            '{"apiVersion":"kernelindex.dev/v1alpha1","kind":"ImplementationRevision","spec":{',
            '"callable":{"language":"unknown"},"licensing":{},"operation":{"specDigest":"', operation_digest,
            '"},"projectRevision":{"version":"submission-', submission_id, '"},"support":', support_json, '}}'
        ) as implementation_manifest,
        digest_of(implementation_manifest) as implementation_digest
    from run_inputs
),

described as (
    select *, scored_run_manifest(
        status, iso_time(observed_at), implementation_digest, workload_digest, protocol_digest, environment_digest,
        '"sol-execbench"', benchmark_json, submission_id, latency_ns, latency_ms, sol_score, speedup, cases_faster,
        cases_total
    ) as manifest
    from implemented
)

select
    made_from,
    attempt_key as run_key, attempt_key, status, sol_score, speedup, cases_faster, cases_total, observed_at,
    comparison_key, operation_digest, implementation_digest, implementation_manifest,
    digest_of(manifest) as run_digest,
    case when latency_ms is null then manifest end as run_manifest,
    latency_ms as reported_ms,
    latency_ns as value,
    'submission-' || submission_id as implementation,
    'unknown' as language
from described
