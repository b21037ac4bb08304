-- Each version of each input of the origins that have timings.
-- materialize: internal
select origin, version_id, load_id, input, upstream_id, is_private, loaded_at, ended_at
from staged_inputs join staged_loads using (origin, load_id)
where version_id is not null and origin in (select origin from staged_timing_parts)
