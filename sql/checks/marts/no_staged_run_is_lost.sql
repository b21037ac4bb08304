-- fail: Every staged run is kept, or is a duplicate of one from a better origin.
with staged as (select origin, count(*) as runs from staged_runs group by origin),

dropped as (
    select origin, count(*) as runs
    from staged_runs
    semi join duplicate_attempts using (origin, attempt_key)
    where precedence > 0
    group by origin
),

kept as (select origin, count(*) as runs from fact_runs group by origin)

select origin, staged.runs, kept.runs, dropped.runs
from staged full join kept using (origin) left join dropped using (origin)
where coalesce(staged.runs, 0) <> coalesce(kept.runs, 0) + coalesce(dropped.runs, 0)
