-- Why the rows of each source's latest inputs were rejected, with an example of each reason.
with latest as (
    select source, input, arg_max(load_id, loaded_at) as load_id
    from load_report where state in ('changed', 'gone') group by source, address, input
)

select source, reason, count(*) as row_count, min(locator || ': ' || detail) as example
from rejected_rows semi join latest using (source, load_id, input)
group by source, reason
order by row_count desc, reason
