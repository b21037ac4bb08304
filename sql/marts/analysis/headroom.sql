-- Each cohort's best run against its bound. A cohort with no sound bound has nulls.
-- grain: comparison_key
-- materialize: view
-- run_key: The leading run.
-- headroom: The best time as a multiple of the bound. At 1 or less there is nothing to win.
select
    comparison_key, source, board, division, operation, workload, gpu, run_key, author, latency_ns,
    bound_ns, bound_method, latency_ns / bound_ns as headroom, work_bound_ns
from leads left join cohort_bounds using (comparison_key)
where latency_ns is not null
