-- Each entry once. The site has no user ids and no code.
-- fills: attempts
-- keeps: runner
with entries as (from latest_rows('entry_rows')),

-- A board shows only each user's best, so an entry that gave way to one as good was not withdrawn.
bests as (
    select board_id, runner, author, min(score_seconds) as best_seconds
    from entries
    where withdrawn_at is null
    group by all
)

select
    submission_id, submitted_at, author, score_seconds, file_name, load_id, first_seen_at, last_seen_at, is_private,
    case when not coalesce(best_seconds <= score_seconds, false) then withdrawn_at end as withdrawn_at,
    runner,
    row_key as attempt_key,
    source,
    board,
    runner as division,
    'leaderboard' as mode,
    'passed' as status,
    score_seconds * 1e9 as latency_ns,
    true as is_contending,
    false as counts_for_failure_rate,
    ['kernelbot:' || submission_id || '/cases'] as duplicate_of
from entries
join (select source, board_id, board from boards) using (board_id)
left join bests using (board_id, runner, author)
