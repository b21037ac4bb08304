-- The runs that led their cohorts, in order of observation.
-- materialize: scratch
with eligible as not materialized (
    select *, epoch_us(observed_at) // 86400e6::bigint as day from judged_runs where ineligible_reason is null
),

-- Only a run that beats every earlier day can be a record, which leaves few to sort.
days as (
    select cohort, day, min(min(cost)) over (
        partition by cohort order by day rows between unbounded preceding and 1 preceding
    ) as best_before
    from eligible
    group by cohort, day
),

steps as (
    select run_key, cohort, cost, observed_at, code, author
    from eligible join days using (cohort, day)
    where cost < coalesce(best_before, 'infinity')
    qualify cost < coalesce(min(cost) over (
        partition by cohort order by observed_at, cost, run_key rows between unbounded preceding and 1 preceding
    ), 'infinity')
)

select
    run_key,
    lag(run_key) over in_order as previous_run_key,
    lag(cost) over in_order as previous_cost,
    lead(observed_at) over in_order as beaten_at,
    code = lag(code) over in_order as is_same_code,
    author = lag(author) over in_order as is_same_author
from steps
window in_order as (partition by cohort order by cost desc)
