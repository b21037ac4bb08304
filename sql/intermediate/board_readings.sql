-- Each version of each input of the origins that publish boards.
-- materialize: internal
select origin, version_id, previous_version_id, loaded_at, last_seen_at, ended_at, is_private
from staged_inputs join staged_loads using (origin, load_id)
where version_id is not null and origin in (select origin from staged_published_entries)
