-- The trusted times without spikes, as integers. Pairing millions of rows of `timings` costs ten times as much.
-- materialize: internal view
select config_id, kind_id, workload_id, value from build.timing_facts where rank is not null and not is_spike
union all
select config_id, kind_id, workload_id, value from build.compared_runs
