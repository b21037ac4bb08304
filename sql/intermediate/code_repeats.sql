-- How far each code differs from itself, where it was timed more than once in one cohort and harness period.
-- materialize: scratch
-- spread: The typical difference between two of its values, as a logarithm. Of two values, their ratio's.
select cohort, any_value(runner) as runner, stddev_samp(ln(abs(cost))) * sqrt(2) as spread
from judged_runs
where ineligible_reason is null and cost <> 0
group by cohort, code, harness_period
having count(*) > 1
