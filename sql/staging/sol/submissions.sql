-- Each result once, whether it was listed, seen on a board, or both.
with listed as not materialized (from latest_results where is_listed),

-- A board shows only each user's best, so an entry that gave way to a better one was not withdrawn.
improved_on as (
    select distinct earlier.row_key
    from latest_results as earlier join latest_results as best using (kernel_id, division, user_id)
    where not earlier.is_listed and not best.is_listed and best.withdrawn_at is null
        and (best.sol_score > earlier.sol_score or best.latency_ms < earlier.latency_ms)
),

entries as (
    select *, case when row_key not in (from improved_on) then withdrawn_at end as removed_at
    from latest_results
    where not is_listed
),

-- Neither ids nor times agree between a board and a listing, and scores move when bounds are revised.
pairs as (
    select listed.row_key as listed_key, entries as entry
    from listed join entries using (kernel_id, division, user_id, latency_ms)
    qualify row_number() over (
        partition by entries.row_key
        order by listed.submission_id = entries.submission_id desc, listed.submission_id::hugeint
    ) = 1
),

-- The entry that speaks for a listed submission: the first one lends its key, the last one its score.
entry_by_listed as (
    select
        listed_key,
        arg_min(entry.row_key, (entry.first_seen_at, entry.row_key)) as first_key,
        min(entry.first_seen_at) as first_seen_at,
        max(entry.last_seen_at) as last_seen_at,
        arg_max(entry.sol_score, (entry.last_seen_at, entry.row_key)) as sol_score,
        bool_or(entry.withdrawn_at is null) as is_on_board,
        case when count(entry.removed_at) = count(*) then max(entry.removed_at) end as removed_at
    from pairs
    group by listed_key
),

disqualifications as (
    select row_key, min(loaded_at) as disqualified_seen_at
    from result_rows join versions using (version_id)
    where is_disqualified
    group by row_key
)

select
    listed.* replace (
        least(listed.first_seen_at, entry.first_seen_at) as first_seen_at,
        greatest(listed.last_seen_at, entry.last_seen_at) as last_seen_at,
        case
            -- Outside the window, only the board can still tell that a result is gone.
            when has_slid_out and entry.removed_at > listed.last_seen_at then entry.removed_at
            when not coalesce(entry.is_on_board and entry.last_seen_at >= listed.withdrawn_at, false)
                then listed.withdrawn_at
        end as withdrawn_at
    ),
    if(entry.first_seen_at < listed.first_seen_at, entry.first_key, listed.row_key) as attempt_key,
    coalesce(
        case when entry.last_seen_at >= listed.last_seen_at then entry.sol_score end, listed.sol_score
    ) as standing_score,
    case when listed.is_disqualified then disqualified_seen_at end as disqualified_seen_at
from listed
left join entry_by_listed as entry on entry.listed_key = listed.row_key
left join disqualifications using (row_key)

union all by name

select
    * exclude (removed_at) replace (removed_at as withdrawn_at),
    row_key as attempt_key,
    sol_score as standing_score
from entries
where row_key not in (select entry.row_key from pairs)
