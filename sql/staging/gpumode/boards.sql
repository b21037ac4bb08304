-- Each board's latest name and deadline.
with replies as (
    select
        split_part(input, '/', 2) as board_id,
        arg_max(as_name(record ->> '$.data.name'), version_id) as board,
        arg_max(as_time(record ->> '$.data.deadline'), version_id) as deadline
    from raw_records
    where kind = 'board'
    group by 1
),

listed as (select board_id, arg_max(board, (version_id, position)) as board from board_list_rows group by board_id)

select
    'kernelbot' as source,
    board_id,
    coalesce(replies.board, listed.board, 'leaderboard-' || board_id) as board,
    deadline,
    'lowest_score' as ranking_rule
from replies left join listed using (board_id)
