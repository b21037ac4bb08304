-- What the latest public reading of a site says of each contending attempt on a division that it shows.
-- materialize: scratch
with names as (select distinct source, board, board_id from staged_boards where board_id is not null),

-- An origin that lacks a board's name knows it by its id.
aliases as (
    select distinct source, site.board as site_board, ours.board
    from names as site join names as ours using (source, board_id)
),

garbled as (
    select distinct origin, version_id as last_version_id, true as is_garbled
    from staged_rejects
    where reason <> 'DUPLICATE' and origin in (select origin from build.board_readings)
),

entries as (
    select
        shown.source, aliases.board, division, submission_id, author_key, latency_ns, last_seen_at as read_at,
        coalesce(is_garbled, false) as is_garbled
    from (from build.board_entries where is_current and not is_private) as shown
    join aliases on aliases.source = shown.source and site_board = shown.board
    join (select origin, version_id as last_version_id, last_seen_at from build.board_readings)
        using (origin, last_version_id)
    left join garbled using (origin, last_version_id)
),

attempts as (
    select
        origin, attempt_key, source, board, division, submission_id, latency_ns, submitted_at, first_seen_at,
        is_private, is_contending, coalesce(staged.author_key, attempt_authors.author_key) as author_key
    from (from staged_attempts where answers_to_site) as staged
    semi join entries using (source, board)
    left join attempt_authors using (origin, attempt_key)
),

-- An entry is the closest of its submission's attempts, even if the two scores differ.
twins as (
    select origin, attempt_key, true as is_published
    from attempts join entries using (source, board, division, submission_id)
    where is_contending
    qualify row_number() over (
        partition by origin, source, board, division, submission_id
        order by abs(attempts.latency_ns - entries.latency_ns), attempt_key
    ) = 1
),

-- Origins can key one author differently, so an entry speaks for every key of its submission too.
owners as (
    select source, board, entries.division, submission_id, attempts.author_key, entries.latency_ns
    from entries join attempts using (source, board, submission_id)
    union
    select source, board, division, submission_id, author_key, latency_ns
    from entries semi join attempts using (source, board, author_key)
),

bests as (select source, board, division, author_key, min(latency_ns) as best_ns from owners group by all),

divisions as (
    select
        source, board, division, min(read_at) as read_at, bool_or(is_garbled) as is_garbled,
        min(latency_ns) filter (is_owned is null) as unowned_ns
    from entries
    left join (select distinct source, board, division, submission_id, true as is_owned from owners)
        using (source, board, division, submission_id)
    group by all
),

compared as (
    select
        origin, attempt_key, latency_ns, is_published, best_ns, unowned_ns,
        -- An author who is not shown was removed, unless an entry that we cannot place is theirs.
        -- Private rows may never have been submitted, so their author's absence says nothing.
        coalesce(
            best_ns, case when not (is_garbled or is_private) then coalesce(unowned_ns, 'infinity') end
        ) as least_ns,
        -- A submission takes a while to run and reach the site.
        least(submitted_at + interval 1 hour, greatest(submitted_at, first_seen_at)) <= read_at
            or bool_or(is_published) over (partition by source, board, division, submission_id) as had_finished
    from attempts
    join divisions using (source, board, division)
    left join bests using (source, board, division, author_key)
    left join twins using (origin, attempt_key)
    where is_contending
)

select
    origin, attempt_key,
    case
        when is_published then 'possible'
        when had_finished and latency_ns < least_ns * (1 - 1e-9) then 'ruled_out'
        when had_finished and best_ns is not null then 'possible'
        else 'unknown'
    end as site_verdict
from compared
