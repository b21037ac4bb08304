-- What each load found of each input. rows_read = rows_kept + rows_rejected; an unchanged input is not read again.
-- grain: source, load_id, input
-- source: The source that was landed.
-- loaded_at: When the load was made.
-- address: Where it came from, without any credentials.
-- input: The file, listing or board.
-- state: changed, unchanged, gone or not_read.
-- note: Why it was not read.
-- rows_read: How many rows it had.
-- rows_kept: How many were sound.
-- rows_rejected: How many are in rejected_rows.
with read as (
    select origin as source, load_id, input, sum(rows_read)::bigint as rows_read
    from staged_row_counts join staged_inputs using (origin, version_id)
    group by all
),

rejected as (select source, load_id, input, count(*) as rows_rejected from rejected_rows group by all)

select
    source, load_id, loaded_at, address, input, state, note,
    coalesce(read.rows_read, 0) as rows_read,
    coalesce(read.rows_read, 0) - coalesce(rejected.rows_rejected, 0) as rows_kept,
    coalesce(rejected.rows_rejected, 0) as rows_rejected
from landed_inputs left join read using (source, load_id, input) left join rejected using (source, load_id, input)
