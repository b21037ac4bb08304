-- A name for every board id.
with listed as (select row_key as board_id, board, deadline_at as deadline from latest_rows('board_rows')),

used as (
    select leaderboard_id as board_id, arg_max(problem_name, (version_id, position)) as board
    from submission_rows
    where is_usable(rejection)
    group by leaderboard_id
)

select
    'kernelbot' as source,
    board_id,
    coalesce(used.board, listed.board, curated.board, 'leaderboard-' || board_id) as board,
    deadline,
    'lowest_score' as ranking_rule
from used
full join listed using (board_id)
left join kernelbot_boards as curated on curated.leaderboard_id = board_id
