-- The boards as their sites showed them.
-- An entry gets a new row whenever its rank or what the site says of it changes.
-- grain: source, board, division, rank, submission_id, author_key, first_seen_at
-- materialize: view
-- rank: The place that the site gave.
-- latency_ns: The time that the site showed, in nanoseconds.
-- first_seen_at: The first load that showed the entry so.
-- last_seen_at: The last load that changed something and still showed it so.
-- is_current: Whether the latest reading of the board shows it so.
select
    source, entries.origin, board, division, rank::bigint as rank, author_key, author, submission_id, latency_ns,
    sol_score, submitted_at, began.loaded_at as first_seen_at, lasted.last_seen_at,
    is_current and lasted.version_id = last_version_id as is_current, entries.is_private
from build.board_ranks as ranks
join build.board_entries as entries on entries.origin = ranks.origin and entries.record_id = ranks.record_id
left join build.board_readings as ending on ending.origin = ranks.origin and ending.version_id = until_version_id
join build.board_readings as began
    on began.origin = ranks.origin and began.version_id = greatest(ranks.version_id, entries.version_id)
join build.board_readings as lasted
    on lasted.origin = ranks.origin and lasted.version_id = least(ending.previous_version_id, last_version_id)
where ranks.version_id <= last_version_id and coalesce(until_version_id > entries.version_id, true)
