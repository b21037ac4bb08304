-- Attempts that are dropped, with their runs, because a better origin has them.
-- materialize: scratch
select origin, attempt_key from attempt_matches
union
select origin, attempt_key from run_matches
union
select origin, attempt_key
from staged_attempts
where yields_to_source and source in (select origin from staged_attempts where not is_private)
