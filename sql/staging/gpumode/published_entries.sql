-- The boards as the site showed them, with a user who tied their own best listed twice.
-- fills: published_entries
select
    record_id, version_id, last_version_id, source, board, runner as division, submission_id, author,
    score_seconds * 1e9 as latency_ns, submitted_at
from entry_rows join boards using (board_id)
where rejection is null
