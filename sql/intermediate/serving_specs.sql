-- Each serving run once: its measurer's copy wins, by digest and by key.
-- materialize: scratch
with by_digest as (
    select * replace (min(first_seen_at) over (partition by run_digest) as first_seen_at)
    from staged_serving_runs
    qualify row_number() over (partition by run_digest order by is_private, precedence, run_key) = 1
)

select *, run_manifest::json -> 'spec' as spec
from by_digest
qualify row_number() over (partition by run_key order by is_private, precedence) = 1
