-- Second-hand runs, each with the one run of a better origin that is the same result.
-- materialize: scratch
with copies as materialized (
    select origin, precedence, run_key, attempt_key, comparison_key, observed_at, value
    from staged_runs
    where precedence > 0
),

candidates as (
    select copies, better.origin, better.precedence, better.run_key, better.attempt_key, better.value
    from copies
    join attempt_matches as matches using (origin, attempt_key)
    join staged_runs as better on better.origin = better_origin and better.attempt_key = better_attempt_key
    where better.comparison_key = copies.comparison_key or better.run_key = copies.run_key
    union
    select copies, better.origin, better.precedence, better.run_key, better.attempt_key, better.value
    from staged_runs as better
    join copies
        on better.observed_at = copies.observed_at and better.comparison_key = copies.comparison_key
        and better.value is not distinct from copies.value and better.precedence < copies.precedence
)

select
    copies.origin as origin, copies.run_key as run_key, copies.attempt_key as attempt_key,
    candidates.origin as better_origin, candidates.run_key as better_run_key,
    candidates.attempt_key as better_attempt_key
from candidates
qualify row_number() over (
    partition by copies.origin, copies.run_key
    order by
        candidates.precedence, candidates.run_key = copies.run_key desc, abs(candidates.value - copies.value),
        candidates.run_key
) = 1
