-- How many timings each slice of each version of a file has, kept by group so that a build need not count them all again.
-- materialize: internal
-- partition: group_id by timing_group_versions
-- joins: as written
-- workload_id: One of its workloads, which all have the same dtypes.
with counted as (
    select
        group_id, config_id, last_version_id, kind_id, min(workload_id) as workload_id, count(*) as timings,
        count(rank) as eligible, min(observed_at) as oldest_at, max(observed_at) as newest_at
    from build.timing_facts
    where is_changed(group_id)
    group by all
)

select counted.*, load_id, input, is_private, ended_at is null as is_current, dtype, input_dtype, scaling
from counted
join (select config_id, origin from build.timing_configs) as configs using (config_id)
join build.timing_versions as last on last.origin = configs.origin and last.version_id = last_version_id
join (
    select workload_id, dtype, input_dtype, scaling from build.timing_workloads semi join counted using (workload_id)
) using (workload_id)
