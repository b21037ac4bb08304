-- How far identical code differs from itself in each cohort, or on its runner where the cohort has few repeats.
-- grain: comparison_key
-- snapshot: follows dim_cohorts
-- repeated_codes: How many distinct codes were measured more than once in the cohort itself.
-- repeat_noise: The gap that two runs of one code seldom exceed: 0.05 is 5%. Null if there are too few repeats to tell.
with own as (select cohort, count(*) as repeated_codes, median(spread) as spread from code_repeats group by cohort),

pooled as (
    select cohort, arg_max(repeat_noise, (noise_samples, runner)) as repeat_noise, max(noise_samples) as noise_samples
    from (select distinct cohort, runner from judged_runs where ineligible_reason is null)
    join build.runner_noise using (runner)
    semi join (from cohort_numbers where ns_per_unit > 0) using (cohort)
    group by cohort
)

select
    comparison_key, coalesce(repeated_codes, 0) as repeated_codes,
    case when repeated_codes >= 10 then noise_from(spread, repeated_codes) else repeat_noise end as repeat_noise,
    case when repeated_codes >= 10 then repeated_codes else noise_samples end as noise_samples,
    case when repeated_codes >= 10 then 'cohort' when noise_samples > 0 then 'runner' end as noise_basis
from own full join pooled using (cohort) join cohort_numbers using (cohort)
