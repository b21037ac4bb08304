-- Private attempts all of whose runs another origin has in public, with the same values. Landed code keeps one private.
-- materialize: scratch
with matched as (
    select distinct better_origin as origin, better_run_key as run_key, runs.value
    from run_matches
    join staged_runs as runs using (origin, run_key)
    semi join (from staged_attempts where precedence > 0 and not is_private) as copies
        on copies.origin = run_matches.origin and copies.attempt_key = run_matches.attempt_key
),

private as (select origin, attempt_key from staged_attempts where is_private and code_sha256 is null)

select origin, attempt_key
from staged_runs as runs semi join private using (origin, attempt_key) left join matched using (origin, run_key, value)
group by origin, attempt_key
having count(matched.origin) = count(*)
