-- Every run with what people ask of it: the flat view to start from.
-- grain: run_key
-- materialize: view
select
    runs.run_key, runs.source, runs.origin, board, division, submission_id, author_key, author, mode,
    implementation, language, techniques, operation, family, is_curated, workload, dtypes, gpu, gpu_architecture,
    runs.status, runs.is_skipped, metric, in_ns(value, unit) as latency_ns, value, unit, statistic,
    margin, std_ns, sample_count,
    runs.sol_score, speedup, cases_faster, cases_total,
    ranks.is_eligible, ranks.ineligible_reason, rank, cohort_size, evidence, timer, harness_period,
    implementations.code_sha256, code_key, observed_at, runs.first_seen_at, runs.last_seen_at,
    runs.load_id, runs.attempt_key,
    run_digest, runs.comparison_key, cohorts.operation_digest, runs.workload_digest, runs.environment_digest,
    runs.protocol_digest, runs.implementation_digest, is_private
from fact_runs as runs
join run_ranks as ranks on ranks.run_key = runs.run_key
join fact_attempts as attempts on attempts.attempt_key = runs.attempt_key
join dim_cohorts as cohorts on cohorts.comparison_key = runs.comparison_key
join dim_implementations as implementations on implementations.implementation_digest = runs.implementation_digest
