-- What each load found of each input. rows_read = rows_kept + rows_rejected; an unchanged input is not read again.
-- grain: source, load_id, input
-- source: The source that was landed.
-- loaded_at: When the load was made.
-- address: Where it came from, without any credentials.
-- state: changed, unchanged, gone or not_read.
-- note: Why it was not read.
-- rows_read: How many rows it had.
-- rows_kept: How many were sound.
-- rows_rejected: How many are in rejected_rows.
-- rows_out_of_scope: How many of those are merely not what this source collects, which is no fault.
-- is_private: Whether the load came from elsewhere than the source's configured address or a declared mirror.
with read as (select origin, version_id, sum(rows_read)::bigint as rows_read from staged_row_counts group by all),

rejected as (
    select origin, version_id, count(*) as rows_rejected, count(*) filter (reason = 'OUT_OF_SCOPE') as rows_out_of_scope
    from staged_rejects
    group by all
),

inputs as (
    select origin, load_id, input, state, note, rows_read, rows_rejected, rows_out_of_scope
    from staged_inputs left join read using (origin, version_id) left join rejected using (origin, version_id)
    union all by name
    select origin, load_id, unnest(unchanged) as input, 'unchanged' as state from staged_loads
)

select
    origin as source, load_id, loaded_at, address, input, state, note,
    coalesce(inputs.rows_read, 0) as rows_read,
    coalesce(inputs.rows_read, 0) - coalesce(inputs.rows_rejected, 0) as rows_kept,
    coalesce(inputs.rows_rejected, 0) as rows_rejected,
    coalesce(inputs.rows_out_of_scope, 0) as rows_out_of_scope,
    is_private
from inputs join (select * exclude (unchanged) from staged_loads) using (origin, load_id)
