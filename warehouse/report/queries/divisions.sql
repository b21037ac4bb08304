-- Every division that was attempted, with totals over all of its cohorts, shown or not.
with attempted as (select source, board, division, count(*) as attempt_count from fact_attempts group by all),

led as (
    select
        source, board, division,
        count(*) as cohort_count,
        count(*) filter (verdict = 'beyond_noise') as beyond_noise,
        count(*) filter (verdict = 'within_noise') as within_noise
    from leads
    group by all
)

select
    attempted.source, attempted.board, attempted.division, attempt_count,
    coalesce(cohort_count, 0) as cohort_count,
    coalesce(beyond_noise, 0) as beyond_noise,
    coalesce(within_noise, 0) as within_noise
from attempted
left join led
    on led.source = attempted.source and led.board = attempted.board and led.division is not distinct from attempted.division
order by attempt_count desc, attempted.division
