-- What arrived on each day. A source's first load brings all its past, so that is dated by the upstream, or not at all.
with first_loads as (select min(loaded_at) as first_seen_at from load_report group by source),

attempts as (select attempt_key, is_private, first_seen_at, submitted_at from fact_attempts),

measured as materialized (
    select
        source, library, version, gpu, is_private, min(first_seen_at) as first_seen_at, min(observed_at) as happened_at,
        count(*) filter (beats_peak) as impossible, min(first_seen_at) filter (beats_peak) as impossible_at
    from timings
    where library is not null and run_key is null and project is null and withdrawn_at is null
    group by all
),

events as (
    select
        'record' as kind, records.source, records.board, records.division as subject, records.author as detail,
        records.value, records.unit, is_private, records.first_seen_at, set_at as happened_at
    from records join (select run_key, attempt_key from fact_runs) using (run_key) join attempts using (attempt_key)
    where records.kind in ('improvement', 'same_code')

    union all by name
    select
        'board' as kind, source, board, bool_and(is_private) as is_private, min(first_seen_at) as first_seen_at,
        min(submitted_at) as happened_at
    from fact_attempts
    group by source, board

    union all by name
    select
        'version' as kind, source, library as subject, version as detail, bool_and(is_private) as is_private,
        min(first_seen_at) as first_seen_at, min(happened_at) as happened_at
    from measured
    where version is not null
    group by source, library, version

    union all by name
    select 'serving' as kind, source, model as subject, gpu as detail, is_private, first_seen_at, observed_at as happened_at
    from serving_results
    where is_eligible

    union all by name
    select
        'doubt' as kind, source, board, flag as subject, is_private, first_seen_at, submitted_at as happened_at
    from flags join attempts using (attempt_key)

    union all by name
    select
        'doubt' as kind, source, 'beats_peak' as subject, concat_ws(' ', library, version, 'on', gpu) as detail, is_private,
        impossible_at as first_seen_at
    from measured
    where impossible > 0

    union all by name
    select
        'doubt' as kind, faults.source, reason as subject, concat_ws(' ', library, version, 'on', gpu) as detail,
        is_private, loaded_at as first_seen_at
    from timing_faults as faults
    join (select source, input, max(loaded_at) as loaded_at from load_report where state = 'changed' group by all)
        using (source, input)
),

dated as (
    select *, left(if(first_seen_at in (from first_loads), happened_at, first_seen_at)::varchar, 10) as day
    from events
    where list_contains($sources::varchar[], source)
),

merged as (
    select
        kind, day, source, board, subject, detail, is_private, count(*) as count,
        arg_max(value, happened_at) as value, arg_max(unit, happened_at) as unit
    from dated
    where day is not null
    group by all
)

select
    kind, map_from_entries(list({'key': day, 'value': count} order by day)) as counts,
    flatten(list(items order by day desc))[:$most] as items
from (
    select kind, day, sum(count)::bigint as count, list(merged order by count desc, merged)[:$most] as items
    from merged
    group by kind, day
)
group by kind
