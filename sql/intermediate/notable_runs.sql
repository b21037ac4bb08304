-- The few runs that records and leads describe, looked up once.
-- materialize: scratch
select
    run_key, run_digest, comparison_key, fact_runs.source, board, division, operation, workload, gpu, submission_id,
    author_key, author, value, unit, in_ns(value, unit) as latency_ns, higher_is_better, margin, observed_at,
    fact_runs.first_seen_at
from fact_runs
semi join (select run_key from record_steps union select next_run_key from cohort_bests) using (run_key)
join fact_attempts using (attempt_key)
join dim_cohorts using (comparison_key)
