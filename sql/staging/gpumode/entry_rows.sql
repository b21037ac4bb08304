-- Every entry of every board.
-- rejects: an entry that is repeated, or lacks an id, a score or a time
with entries as (
    select *, from_json(record -> 'entry', '{
        "submission_id": "varchar", "score": "varchar", "submission_time": "varchar", "user_name": "varchar",
        "file_name": "varchar"
    }') as given
    from raw_records
    where kind = 'board' and starts_with(record, '{"runner"')
),

typed as (
    select
        record_id, version_id, last_version_id,
        split_part(input, '/', 2) as board_id,
        record ->> 'runner' as runner,
        as_id(given.submission_id) as submission_id,
        as_amount(given.score) as score_seconds,
        as_time(given.submission_time) as submitted_at,
        as_name(given.user_name) as author,
        given.file_name,
        'kernelbot:' || submission_id || '/' || runner as row_key,
        coalesce(
            if_not_object(json_extract(record, 'entry')),
            if_missing('submission_id', given.submission_id, submission_id),
            if_missing('score', given.score, score_seconds),
            if_missing('submission_time', given.submission_time, submitted_at)
        ) as rejection
    from entries
)

from with_repeats_rejected('typed')
