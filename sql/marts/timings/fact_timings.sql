-- One implementation measured on one case, outside any contest: a library's sweep, or a benchmark of your own.
-- grain: timing_key
-- materialize: view
-- metric: What the value measures. See dim_metrics.
-- statistic: What the value is, such as mean or median.
-- observed_at: When it was measured. Null if that is not known.
-- comparison_key: Names a cohort: the timings that share workload, protocol, environment and metric. Only they are
--   ranked together. These cohorts are not in dim_cohorts.
-- rank: Dense rank among the cohort's eligible timings, best value first. Null if ineligible.
-- cohort_size: How many eligible timings the cohort has.
-- margin: The reported uncertainty of the value, in its unit.
-- labels: Details outside the identity.
select
    timing_key, source, workload_digest, environment_digest, protocol_digest, implementation_digest, comparison_key,
    metric, statistic, value, unit, margin, sample_count, status, observed_at,
    is_eligible, ineligible_reason, rank, cohort_size, labels,
    load_id, input, position, locator, first_seen_at, last_seen_at, withdrawn_at, is_private
from build.timing_details
