-- Each source's terms, what it measured, what was landed through it, and when.
with shown as (from dim_sources where list_contains($sources::varchar[], source)),

runs as (
    select
        source, origin, count(*) as runs, count(*) filter (is_private) as private_runs,
        min(observed_at) as oldest_at, max(observed_at) as newest_at
    from (
        select source, origin, observed_at, attempt_key in (select attempt_key from fact_attempts where is_private) as is_private
        from fact_runs
        union all
        select source, origin, observed_at, is_private from serving_results
    )
    semi join shown using (source)
    group by source, origin
),

measured as (
    select
        source, sum(runs) as runs, sum(private_runs) as private_runs,
        min(oldest_at) as oldest_at, max(newest_at) as newest_at
    from runs
    group by source
),

relayed as (select origin as source, sum(runs) as relayed_runs from runs where origin <> runs.source group by origin),

serving as (select source, count(*) as serving_runs from serving_results group by source),

timed as (
    select source, sum(timings) as timings, sum(timings) filter (is_private) as private_timings
    from timing_coverage
    group by source
),

inputs as (
    select
        source, max(loaded_at) as loaded_at,
        arg_max(rows_rejected, loaded_at) filter (state in ('changed', 'gone')) as unused_rows,
        arg_max(coalesce(rows_out_of_scope, 0), loaded_at) filter (state in ('changed', 'gone')) as out_of_scope_rows
    from load_report
    group by source, address, input
),

loads as (
    select
        source, max(loaded_at) as loaded_at, sum(unused_rows - out_of_scope_rows) as rejected_rows,
        sum(out_of_scope_rows) as out_of_scope_rows
    from inputs
    group by source
)

select
    source as name, title, url, licence, licence_url, attribution, rights, is_redistributable,
    coalesce(runs, 0) as runs,
    coalesce(serving_runs, 0) as serving_runs,
    coalesce(relayed_runs, 0) as relayed_runs,
    coalesce(rejected_rows, 0) as rejected_rows,
    coalesce(out_of_scope_rows, 0) as out_of_scope_rows,
    coalesce(private_runs, 0) as private_runs,
    coalesce(timings, 0) as timings,
    coalesce(private_timings, 0) as private_timings,
    oldest_at, newest_at, loaded_at
from shown
left join measured using (source)
left join relayed using (source)
left join serving using (source)
left join timed using (source)
left join loads using (source)
order by runs desc nulls last, relayed_runs desc nulls last, source
