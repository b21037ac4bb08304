-- The loads of the source being staged in which every row was rejected, and not just for being out of scope, a copy, or
-- well formed and without a measurement.
-- Inputs that only describe, such as a list of boards, count only where a load has nothing else.
with rejects as (
    select
        version_id, count(*) as rows_rejected,
        arg_min(concat(locator, ': ', detail), position) filter (
            reason not in ('OUT_OF_SCOPE', 'COPY', 'NO_MEASUREMENT', 'UNKNOWN_GPU')
        ) as example
    from staged.rejects
    where reason <> 'PARTLY_MALFORMED'
    group by version_id
),

counted as (
    select *, list_contains($describing_kinds::varchar[], kind) as only_describes
    from (select version_id, sum(rows_read) as rows_read from staged.row_counts group by version_id)
    join versions using (version_id)
    left join rejects using (version_id)
    qualify only_describes = min(only_describes) over (partition by load_id)
)

select
    load_id, bool_and(ended_at is null) as is_current, sum(rows_read)::bigint as row_count,
    arg_min(example, version_id) as example
from counted
group by load_id
having sum(rows_read) = sum(rows_rejected) and count(example) > 0
order by min(version_id)
