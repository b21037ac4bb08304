-- The best serving results of each model, scenario and round.
select
    source, model, scenario, round, submitter, accelerator, total_accelerators, value, rank, cohort_size, entry_id,
    is_private, count(*) over listing as result_count,
    list(distinct accelerator) over (partition by source, model) as accelerators
from fact_serving_runs
semi join (from dim_sources where list_contains($sources::varchar[], source)) using (source)
where is_eligible
window listing as (partition by source, model, scenario, round)
qualify row_number() over (listing order by value desc, run_key) <= $serving
order by source, model, round desc, scenario, value desc, run_key
