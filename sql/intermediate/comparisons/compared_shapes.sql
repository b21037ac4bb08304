-- The axes of each workload in compared_times.
-- materialize: internal view
select workload_id, axes from build.timing_workloads
union all
select distinct workload_id, axes from build.compared_runs
