-- The records of the given cohorts. Where there are too many to draw: the first, the last and the largest gains.
with wanted as (select unnest($keys::varchar[]) as comparison_key),

private_runs as (select run_key from fact_runs semi join (from fact_attempts where is_private) using (attempt_key)),

ends as (
    select comparison_key, max(observed_at) as last_run_at
    from fact_runs semi join wanted using (comparison_key)
    group by comparison_key
)

select
    comparison_key, set_at, value, author, kind, last_run_at, run_key in (from private_runs) as is_private,
    count(*) over (partition by comparison_key) as record_count
from records join ends using (comparison_key)
qualify row_number() over (
    partition by comparison_key order by (kind = 'first_run' or beaten_at is null) desc, gain desc, run_key
) <= $records
order by set_at, beaten_at nulls last, previous_run_key is not null, value desc
