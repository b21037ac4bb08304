-- When the dataset last had rows of each board, and so all of them.
-- fills: listings
select source, board, max(last_seen_at) as listed_at
from (select distinct last_version_id as version_id, leaderboard_id as board_id from submission_rows)
join boards using (board_id)
join versions using (version_id)
where upstream_id in (select upstream_id from versions where is_configured)
group by source, board
