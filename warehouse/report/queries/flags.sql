-- How many runs carry each flag in each division, with examples: the standing record first, then past ones.
with weighed as (
    select
        flags.*,
        case when records.run_key is null then 2 when beaten_at is null then 0 else 1 end as remoteness
    from flags left join records using (run_key)
)

select
    source, board, division, flag as name, count(*) as run_count,
    arg_min({'author': author, 'submission_id': submission_id, 'explanation': explanation}, (remoteness, run_key), $examples) as examples
from weighed
group by source, board, division, flag
order by run_count, flag
