-- All that goes into the run of each submission whose evaluation is over.
with configs as (
    select
        kernel_id, gpu_type, stack, is_timed, comparison_key, operation_digest, workload_digest, protocol_digest,
        environment_digest, json_text(board) as benchmark_json,
        canonical_json(
            to_json({'dtypes': cohorts.dtypes, 'productsTested': [gpu], 'hardwareArchitectures': [architecture]})
        ) as support_json
    from cohorts join (select kernel_id, board from kernels) using (kernel_id)
)

select
    attempt_key, submission_id, status, latency_ms, latency_ns, listed_score as sol_score, speedup, cases_faster,
    cases_total,
    to_milliseconds(coalesce(finished_at, submitted_at)) as observed_at,
    configs.* exclude (kernel_id, gpu_type, stack, is_timed)
from attempts join configs using (kernel_id, gpu_type, stack)
where is_timed = (latency_ms is not null) and (is_timed or status not in ('queued', 'running', 'pending_result'))
