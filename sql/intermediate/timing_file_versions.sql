-- For each source and family of timings, a text that changes whenever its rows of `timings` could. Snapshots go by it.
-- materialize: internal
with groups as (
    select distinct source, family, operation, group_id, gpu
    from build.timing_counts join build.timing_configs using (config_id, group_id)
)

select
    source, family, sorted_set(list(operation)) as operations,
    md5(string_agg(concat(group_id, version, dim_gpus), ' ' order by group_id)) as version
from groups join timing_group_versions using (group_id) join dim_gpus using (gpu)
group by source, family
