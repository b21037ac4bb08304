-- How many timings there are of what. Read this before scanning millions of them.
-- grain: source, family, operation, gpu, library, version, is_private
-- timings: How many there are.
-- eligible: How many of them are ranked.
-- oldest_at: The first observation, where times are known.
-- newest_at: The last one.
select
    source, family, operation, gpu, library, version, is_private, sum(timings)::bigint as timings,
    sum(eligible)::bigint as eligible, min(oldest_at) as oldest_at, max(newest_at) as newest_at
from build.timing_counts join build.timing_configs using (config_id)
group by all
