-- The axes of each workload that has runs, constants merged in. A suite has those on which all its cases agree; see
-- workload_cases.
-- grain: workload_digest, axis
-- snapshot: follows dim_cohorts
-- axis: The axis, in lower case.
-- value: Its value, if that is an integer.
-- text_value: Its value as text, whatever it is.
with axes as (select workload_digest, unnest(members(axes), recursive := true) from workload_cases)

select workload_digest, key as axis, as_integer(min(text_of(value))) as value, min(text_of(value)) as text_value
from axes join build.contest_workloads using (workload_digest)
group by workload_digest, key, case_count
having count(*) = case_count and min(text_of(value)) = max(text_of(value))
