-- Each cohort that has an eligible run: its size, its leader, and the best run by anyone else.
-- materialize: scratch
with eligible as not materialized (from judged_runs where ineligible_reason is null),

sizes as (select cohort, count(*) as cohort_size, min(cost) as cost from eligible group by cohort),

leaders as (
    select distinct on (cohort) cohort, run_key, cost, author, cohort_size
    from eligible join sizes using (cohort, cost)
    order by observed_at, run_key
),

next_costs as (
    select cohort, min(eligible.cost) as cost, any_value(leaders.author) as leader
    from eligible join leaders using (cohort)
    where eligible.author <> leaders.author
    group by cohort
),

runners_up as (
    select distinct on (cohort) cohort, run_key as next_run_key
    from eligible join next_costs using (cohort, cost)
    where author <> leader
    order by observed_at, run_key
)

select comparison_key, cohort, cohort_size, run_key, next_run_key
from leaders join cohort_numbers using (cohort) left join runners_up using (cohort)
