-- The benchmark configurations of each library's newest trusted version, and the dtypes for which it is that.
-- materialize: internal
select config_id, sorted_set(list(coalesce(dtype, ''))) as newest_for
from (
    select config_id, dtype
    from build.timing_counts join build.timing_configs using (config_id)
    where eligible > 0
    qualify rank() over (partition by source, library, gpu, operation, dtype order by version_key(version) desc) = 1
)
group by config_id
