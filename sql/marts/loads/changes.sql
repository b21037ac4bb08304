-- Every new run, record, withdrawal and disqualification. changes_between(since, until) selects by seen_at.
-- grain: run_key, change
-- materialize: view
-- snapshot: skip
-- change: new_run, record, withdrawn or disqualified.
-- seen_at: The load that brought the change here.
-- happened_at: When it happened upstream, or seen_at where the upstream does not say.
with events as (
    select
        'new_run' as change, run_key, attempt_key, comparison_key, value, first_seen_at as seen_at,
        observed_at as happened_at
    from fact_runs
    union all
    select 'record', run_key, attempt_key, fact_runs.comparison_key, fact_runs.value, records.first_seen_at, set_at
    from records join fact_runs using (run_key)
    union all
    select
        case when is_disqualified then 'disqualified' else 'withdrawn' end, run_key, attempt_key, comparison_key, value,
        coalesce(disqualified_seen_at, withdrawn_at), coalesce(disqualified_at, disqualified_seen_at, withdrawn_at)
    from fact_attempts join fact_runs using (attempt_key)
    where is_disqualified or withdrawn_at is not null
)

select
    change, seen_at, happened_at, fact_attempts.source, board, division, workload, submission_id, author,
    in_ns(value, unit) as latency_ns, value, unit, run_key
from events join fact_attempts using (attempt_key) join dim_cohorts using (comparison_key)
