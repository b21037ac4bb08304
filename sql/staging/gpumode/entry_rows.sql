-- Every entry of every version of every board.
with runners as (
    select version_id, input, ranking.key as runner, ranking.value as entries, runner_number
    from raw_records, unnest(members(record -> '$.data.rankings')) with ordinality as rankings(ranking, runner_number)
    where kind = 'board'
),

typed as (
    select
        version_id,
        (runner_number << 32) + number as position,
        format('{}, {}, item {}', input, runner, number) as locator,
        split_part(input, '/', 2) as board_id,
        runner,
        coalesce(as_count(item ->> 'rank'), number) as rank,
        as_id(item ->> 'submission_id') as submission_id,
        as_amount(item ->> 'score') as score_seconds,
        as_time(item ->> 'submission_time') as submitted_at,
        as_name(item ->> 'user_name') as author,
        item ->> 'file_name' as file_name,
        'kernelbot:' || submission_id || '/' || runner as row_key,
        coalesce(
            if_not_object(item),
            if_missing('submission_id', item ->> 'submission_id', submission_id),
            if_missing('score', item ->> 'score', score_seconds),
            if_missing('submission_time', item ->> 'submission_time', submitted_at)
        ) as rejection
    from runners, unnest(elements(entries)) with ordinality as listed(item, number)
)

from with_repeats_rejected('typed')
