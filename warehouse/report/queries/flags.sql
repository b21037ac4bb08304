-- How many runs carry each flag in each division, with examples: the standing record first, then past ones.
with private_runs as (select run_key from fact_runs semi join (from fact_attempts where is_private) using (attempt_key)),

weighed as (
    select
        flags.*, run_key in (from private_runs) as is_private,
        case when records.run_key is null then 2 when beaten_at is null then 0 else 1 end as remoteness
    from flags left join records using (run_key)
)

select
    source, board, division, flag as name, count(*) as run_count,
    arg_min(
        {'author': author, 'submission_id': submission_id, 'explanation': explanation, 'is_private': is_private},
        (remoteness, run_key), $examples
    ) as examples
from weighed
group by source, board, division, flag
order by run_count, flag
