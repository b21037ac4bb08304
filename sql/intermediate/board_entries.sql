-- Each entry that a site's board has shown, once for as long as its numbers stayed.
-- fact_published_standings adds ranks.
-- materialize: internal
with keys as (
    select origin, source, board, submission_id, min(attempt_authors.author_key) as matched_key
    from staged_attempts join attempt_authors using (origin, attempt_key)
    group by all
)

select
    entries.* exclude (precedence) replace (coalesce(author_key, matched_key) as author_key),
    is_private,
    -- A public reading of a board stands, whatever a private one says.
    ended_at is null and (not is_private, last_seen_at) = max((not is_private, last_seen_at)) over (
        partition by origin, source, board, division
    ) as is_current
from staged_published_entries as entries
join (select * rename (version_id as last_version_id) from build.board_readings) using (origin, last_version_id)
left join keys using (origin, source, board, submission_id)
