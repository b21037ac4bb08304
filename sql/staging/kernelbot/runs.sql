-- A run for each case that has a mean.
-- fills: runs
-- joins: as written

-- Left to itself, DuckDB hashes the cases, which spills and doubles the time at ten million.
with joined as (
    select
        cases.*, rows.* exclude (record_id, status),
        comparison_key, workload_digest, protocol_digest, environment_digest,
        if(has_failed or rows.status <> 'passed', 'failed', 'passed') as status
    from cases
    join case_implementations as rows using (record_id)
    join case_cohorts using (config, is_curated, spec)
    where problem is null
)

select
    concat(attempt_key, '/', case_index) as run_key,
    attempt_key,
    digest_of(compact_run_manifest(
        status, observed_at_iso, implementation_digest, workload_digest, protocol_digest, environment_digest,
        '"gpumode-kernelbot"', concat(benchmark_json_start, case_index, '"'), submission_id, score_json, 'mean',
        mean_ns, min_ns, max_ns, std_ns, sample_count
    )) as run_digest,
    comparison_key,
    implementation_digest,
    status,
    round(mean_ns) as value,
    to_milliseconds(submitted_at) as observed_at,
    if(has_log and code_sha256 is not null, 'reproducible', 'reported') as evidence,
    case_index, mean_ns, min_ns, max_ns, std_ns, sample_count
from joined
