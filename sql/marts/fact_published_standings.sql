-- The boards as their sites showed them. An entry gets a new row whenever its rank or its numbers change.
-- grain: source, board, division, rank, submission_id, author_key, first_seen_at
-- rank: The place that the site gave.
-- latency_ns: The time that the site showed, in nanoseconds.
-- first_seen_at: The first load that showed the entry so.
-- last_seen_at: The last load that changed something and still showed it so.
-- is_current: Whether the latest reading of the board shows it so.
with entries as (
    select
        *,
        (origin, source, board, division, rank, submission_id, author_key, author, latency_ns, sol_score) as entry,
        last_seen_at = max(last_seen_at) over (
            partition by origin, source, board, division
        ) and ended_at is null as is_current
    from staged_published_entries
),

-- A spell goes on for as long as each version of the board ends where the next that has the entry begins.
starts as (
    select *, lag(ended_at) over (partition by entry, lane order by loaded_at) is distinct from loaded_at as is_start
    from entries
),

spells as (select *, sum(is_start::integer) over (partition by entry, lane order by loaded_at) as spell from starts),

keys as (
    select origin, source, board, submission_id, min(attempt_authors.author_key) as matched_key
    from staged_attempts join attempt_authors using (origin, attempt_key)
    group by all
)

select distinct on (source, board, division, rank, submission_id, author_key, first_seen_at)
    source, origin, board, division, rank, coalesce(author_key, matched_key) as author_key, author, submission_id,
    latency_ns, sol_score, min(submitted_at) as submitted_at,
    min(loaded_at) as first_seen_at, max(last_seen_at) as last_seen_at, bool_or(is_current) as is_current
from spells left join keys using (origin, source, board, submission_id)
group by
    source, origin, board, division, rank, spells.author_key, matched_key, author, submission_id, latency_ns, sol_score,
    lane, spell
order by latency_ns, sol_score, author
