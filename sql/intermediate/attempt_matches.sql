-- Second-hand attempts, each with the attempts of a better origin that are the same result.
-- materialize: scratch
with sought as (
    select origin, precedence, attempt_key, unnest(list_append(duplicate_of, attempt_key)) as name
    from staged_attempts
    where precedence > 0
),

offered as (
    select origin, precedence, attempt_key, unnest(list_append(known_as, attempt_key)) as name from staged_attempts
)

select distinct
    sought.origin, sought.attempt_key, offered.origin as better_origin, offered.attempt_key as better_attempt_key
from offered join sought on offered.name = sought.name and offered.precedence < sought.precedence
