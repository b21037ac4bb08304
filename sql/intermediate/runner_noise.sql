-- The noise of times on each runner, from the repeats of all its cohorts.
-- materialize: internal
with runners as (select distinct source, division, hash(source, division) as runner from fact_attempts)

select source, division, runner, count(*) as noise_samples, noise_from(median(spread), count(*)) as repeat_noise
from code_repeats join runners using (runner) semi join (from cohort_numbers where ns_per_unit > 0) using (cohort)
group by all
having count(*) >= 5
