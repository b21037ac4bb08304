-- Each run's eligibility and its rank in its cohort. Nothing is ranked across cohorts.
-- grain: run_key
-- snapshot: follows fact_runs
with ranked as (
    select run_key, cohort, ineligible_reason, dense_rank() over (partition by cohort order by cost)::integer as rank
    from judged_runs
    where ineligible_reason is null
    union all
    select run_key, cohort, ineligible_reason, null from judged_runs where ineligible_reason is not null
)

select
    run_key, ineligible_reason is null as is_eligible, ineligible_reason, rank,
    coalesce(cohort_size, 0)::integer as cohort_size
from ranked left join (select cohort, cohort_size from cohort_bests) using (cohort)
