-- The runs that led their cohorts, in order of observation.
-- materialize: scratch
with eligible as not materialized (
    select *, epoch_us(observed_at) // 86400e6::bigint as day from judged_runs where ineligible_reason is null
),

-- Only a run that beats every earlier day can be a record, which leaves few to sort.
days as (
    select cohort, day, min(min(value)) over (
        partition by cohort order by day rows between unbounded preceding and 1 preceding
    ) as best_before
    from eligible
    group by cohort, day
),

steps as (
    select run_key, cohort, value, observed_at, code
    from eligible join days using (cohort, day)
    where value < coalesce(best_before, 'infinity')
    qualify value < coalesce(min(value) over (
        partition by cohort order by observed_at, value, run_key rows between unbounded preceding and 1 preceding
    ), 'infinity')
)

select
    run_key,
    lag(run_key) over in_order as previous_run_key,
    lag(value) over in_order as previous_value,
    lead(observed_at) over in_order as beaten_at,
    code = lag(code) over in_order as is_same_code
from steps
window in_order as (partition by cohort order by value desc)
