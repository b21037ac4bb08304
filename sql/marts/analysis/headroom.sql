-- Each cohort's best run against its bound. A cohort with no sound bound has nulls.
-- grain: comparison_key
-- materialize: view
-- run_key: The leading run.
-- headroom: The best time as a multiple of the bound: 1 is at the bound, and less beats it. Null for an estimated
--   floor under 2 µs, which is less than any kernel takes to start.
select
    comparison_key, source, board, division, operation, workload, gpu, run_key, author, latency_ns,
    bound_ns, bound_method,
    case when bound_ns >= 2000 or not ends_with(bound_method, '_floor') then latency_ns / bound_ns end as headroom
from leads left join cohort_bounds using (comparison_key)
where latency_ns is not null
