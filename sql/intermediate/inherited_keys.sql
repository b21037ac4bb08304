-- A run that first landed through another origin keeps the key and the time that it first landed under.
-- materialize: scratch
select better_origin as origin, better_run_key as run_key, matches.run_key as first_key, copy.first_seen_at
from run_matches as matches
join staged_attempts as copy using (origin, attempt_key)
join staged_attempts as better on better.origin = better_origin and better.attempt_key = better_attempt_key
where copy.first_seen_at < better.first_seen_at
qualify row_number() over (partition by better_origin, better_run_key order by copy.first_seen_at, matches.run_key) = 1
