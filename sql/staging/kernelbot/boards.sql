-- A name for every board id. The dataset's licence covers a board once it has rows.
-- fills: boards
-- keeps: runners
with listed as (
    select row_key as board_id, board, deadline_at as deadline, runners, is_private from latest_rows('board_rows')
),

used as (
    select
        leaderboard_id as board_id, bool_and(is_private) as is_private,
        arg_max(problem_name, (not is_private, last_version_id, record_id)) as board
    from submission_rows join versions using (version_id)
    where is_usable(rejection)
    group by leaderboard_id
)

select
    'kernelbot' as source,
    board_id,
    coalesce(used.board, listed.board, curated.board, 'leaderboard-' || board_id) as board,
    deadline,
    runners,
    'lowest_score' as ranking_rule,
    coalesce(used.is_private, true) and coalesce(listed.is_private, true) as is_private,
    coalesce(not used.is_private, false) as is_licensed
from used
full join listed using (board_id)
left join kernelbot_boards as curated on curated.leaderboard_id = board_id
