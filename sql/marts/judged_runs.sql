-- Every run, with only what ranks, records and noise need.
-- materialize: scratch
with attempts as (
    select
        attempt_key, hash(author_key) as author, hash(code_key) as code, code_key is not null as has_code,
        is_disqualified, withdrawn_at
    from fact_attempts
)

select
    run_key, cohort, value, observed_at, author,
    if(has_code, code, hash(implementation_digest)) as code,
    case
        when status <> 'passed' then 'STATUS_' || upper(status)
        when is_disqualified then 'DISQUALIFIED'
        when withdrawn_at is not null then 'WITHDRAWN'
        when value is null then 'MISSING_PRIMARY_METRIC'
        when value * ns_per_unit < 100 then 'IMPLAUSIBLE'
    end as ineligible_reason
from fact_runs join cohort_numbers using (comparison_key) join attempts using (attempt_key)
