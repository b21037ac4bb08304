-- Each workload of the timings.
-- materialize: internal
-- grain: workload_id
-- partition: operation_digest by timing_workload_versions
select * exclude (origin, precedence) from staged_timing_workloads
