-- Every run, with only what ranks, records and noise need.
-- materialize: scratch
-- cost: Its value, turned so that lower is better.
with attempts as (
    select
        attempt_key, hash(author_key) as author, hash(code_key) as code, code_key is not null as has_code,
        hash(source, division) as runner, harness_period, is_disqualified, withdrawn_at
    from fact_attempts
)

select
    run_key, cohort, cost_of(value, higher_is_better) as cost, observed_at, author, runner, harness_period,
    if(has_code, code, hash(implementation_digest)) as code,
    ineligible_reason_of(
        status, is_disqualified, withdrawn_at is not null, value is not null, higher_is_better is not null,
        value * ns_per_unit
    ) as ineligible_reason
from fact_runs join cohort_numbers using (comparison_key) join attempts using (attempt_key)
