-- Every version of leaderboards.parquet, which lacks some boards that have rows.
-- rejects: a board that is malformed or repeated
with typed as (
    select
        record_id, version_id, last_version_id,
        as_id(id) as row_key,
        as_name(name) as board,
        as_time(deadline) as deadline_at,
        try_cast(gpu_types as varchar[]) as runners,
        as_name(description) as statement, as_name(reference) as reference,
        coalesce(
            if_missing('id', id, row_key), if_missing('name', name, board),
            if_malformed('deadline', deadline, deadline_at)
        ) as rejection
    from with_last_version('raw_boards')
)

from with_repeats_rejected('typed')
