-- Each board's latest name and deadline. Some boards never reach the dataset, whose licence then does not cover them.
-- fills: boards
with replies as (
    select
        input,
        split_part(input, '/', 2) as board_id,
        arg_max(as_name(record ->> '$.board.name'), (not is_private, last_version_id)) as board,
        arg_max(as_time(record ->> '$.board.deadline'), (not is_private, last_version_id)) as deadline,
        bool_and(is_private) as is_private
    from raw_records
    where kind = 'board' and starts_with(record, '{"board"')
    group by input
),

listed as (select board_id, arg_max(board, (last_version_id, record_id)) as board from board_list_rows group by all)

select
    'kernelbot' as source,
    board_id,
    coalesce(replies.board, listed.board, 'leaderboard-' || board_id) as board,
    deadline,
    'lowest_score' as ranking_rule,
    is_private,
    false as is_licensed,
    input
from replies left join listed using (board_id)
