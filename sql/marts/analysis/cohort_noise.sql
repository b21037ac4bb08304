-- How far identical code differs from itself in each cohort where some was measured more than once.
-- grain: comparison_key
-- snapshot: follows dim_cohorts
-- repeated_codes: How many distinct codes were measured more than once.
-- repeat_noise: The median, over those codes, of (highest - lowest) / lowest.
with repeats as (
    select cohort, (max(cost) - min(cost)) / nullif(min(abs(cost)), 0) as spread
    from judged_runs
    where ineligible_reason is null
    group by cohort, code
    having count(*) > 1
)

select comparison_key, count(*) as repeated_codes, median(spread) as repeat_noise
from repeats join cohort_numbers using (cohort)
group by comparison_key
