-- One implementation measured on one case, outside any contest: a library's sweep, or a benchmark of your own.
-- grain: timing_key
-- materialize: view
-- snapshot: skip
select
    timing_key, source, workload_digest, environment_digest, protocol_digest, implementation_digest, comparison_key,
    metric, statistic, value, unit, margin, sample_count, status, observed_at,
    is_eligible, ineligible_reason, rank, cohort_size, labels,
    load_id, input, position, locator, first_seen_at, withdrawn_at, is_private
from timings
where run_key is null
