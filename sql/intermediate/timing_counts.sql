-- How many timings each setting has, kept by group so that a build need not count them all again.
-- materialize: internal
-- partition: group_id by timing_group_versions
select
    group_id, setting_id, is_private, count(*) as timings, count(rank) as eligible,
    min(observed_at) as oldest_at, max(observed_at) as newest_at
from build.timing_facts
join (select setting_id, origin from build.timing_settings) as settings using (setting_id)
join build.timing_versions as last on last.origin = settings.origin and last.version_id = last_version_id
where is_changed(group_id)
group by all
