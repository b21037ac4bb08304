-- The boards as the site showed them, with a user who tied their own best listed twice.
select
    source, board, runner as division, rank, submission_id, author, score_seconds * 1e9 as latency_ns, submitted_at,
    lane, loaded_at, last_seen_at, ended_at
from entry_rows join boards using (board_id) join versions using (version_id)
where rejection is null
