-- Each run's manifest. 'sha256:' || sha256(manifest) is its run_digest.
-- grain: run_key
-- materialize: view
-- snapshot: skip
select
    run_key,
    run_digest,
    coalesce(stored_manifest, case
        when reported_ms is not null then scored_run_manifest(
            runs.status, iso_time(observed_at), implementation_digest, runs.workload_digest, runs.protocol_digest,
            runs.environment_digest, json_text(kernelindex_name), json_text(board), submission_id, value, reported_ms,
            runs.sol_score, speedup, cases_faster, cases_total
        )
        else compact_run_manifest(
            runs.status, iso_time(observed_at), implementation_digest, runs.workload_digest, runs.protocol_digest,
            runs.environment_digest, json_text(kernelindex_name), json_text(concat(board, '/' || case_index)),
            submission_id, json_number(score_seconds), stated_statistic, mean_ns, min_ns, max_ns, std_ns, sample_count
        )
    end) as manifest
from fact_runs as runs
join fact_attempts using (attempt_key)
join dim_protocols using (protocol_digest)
join dim_sources on dim_sources.source = runs.source
