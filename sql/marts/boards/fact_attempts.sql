-- Each upstream evaluation, failed and unfinished ones too. A ranked per-shape KernelBot submission has two, its public
-- and its secret run, which only the site's board tells apart.
-- grain: attempt_key
-- upstream_status: The upstream's own word for the status.
-- latency_ns: The time that the board shows for the attempt, in nanoseconds.
-- sol_score: The score that SOL's board ranks by. It moves when bounds are revised.
-- is_contending: Whether it is the kind of attempt that its board ranks: scored, and in the ranked mode.
-- is_eligible: Whether it counts: in the standings, if its board has any.
-- ineligible_reason: Why not: a run's reasons (see results), else SECRET_OR_REMOVED if the site's board would show it
--   as its author's best and does not. That one changes no run's rank.
-- is_disqualified: Whether the upstream disqualified it.
-- disqualification_reason: The upstream's reason.
-- disqualified_at: When the upstream says that it did.
-- disqualified_seen_at: The load that first showed it disqualified.
-- labels: Details outside the identity, such as the worker or the torch version.
-- counts_for_failure_rate: Whether it comes from data that would also show it had it failed, and was run.
-- is_unchecked: Whether it may be a secret run, and no reading of the site's board can say if it belongs there.
-- standing_score: What its board ranks it by: see dim_boards.ranking_rule.
with unlisted as (
    select staged.origin, attempt_key, greatest(max(listed_at), first_seen_at) as unlisted_at
    from staged_attempts as staged join staged_listings using (source, board)
    where listed_at > vouched_at
        and (lowest_id is null or (coalesce(submission_id::double, 0) > lowest_id and submitted_at >= oldest_at))
    group by staged.origin, attempt_key, first_seen_at
),

kept as (
    select
        staged.* replace (
            coalesce(staged.author_key, attempt_authors.author_key) as author_key,
            coalesce(withdrawn_at, unlisted_at) as withdrawn_at,
            is_private and seen_in_public.origin is null as is_private
        )
    from staged_attempts as staged
    anti join duplicate_attempts using (origin, attempt_key)
    left join attempt_authors using (origin, attempt_key)
    left join unlisted using (origin, attempt_key)
    left join seen_in_public using (origin, attempt_key)
),

shown_names as (
    select source, board, author_key, min(author) as shown_name
    from build.board_entries
    where is_current and not is_private
    group by all
),

judged as (
    select *, coalesce(
        ineligible_reason_of(
            status, disqualified_seen_at is not null, withdrawn_at is not null, is_contending or is_measured, true,
            latency_ns
        ),
        case when site_verdict = 'ruled_out' then 'SECRET_OR_REMOVED' end
    ) as ineligible_reason
    from kept
    left join site_verdicts using (origin, attempt_key)
    left join shown_names using (source, board, author_key)
)

select
    attempt_key, judged.source, origin, judged.board, division, submission_id, author_key,
    coalesce(author, shown_name, dim_authors.name) as author,
    mode, status, upstream_status, score_seconds, sol_score, latency_ns, submitted_at,
    is_contending, ineligible_reason is null as is_eligible, ineligible_reason,
    disqualified_seen_at is not null as is_disqualified, disqualification_reason, disqualified_at, disqualified_seen_at,
    harness_period, timer, file_name, code_sha256, code_key, labels,
    load_id, first_seen_at, last_seen_at, withdrawn_at, is_private,
    counts_for_failure_rate and not is_skipped as counts_for_failure_rate,
    may_be_secret and is_contending and coalesce(site_verdict, 'unknown') = 'unknown' as is_unchecked,
    coalesce(standing_score, score_seconds) as standing_score, is_skipped
from judged
join dim_authors using (author_key)
asof left join (
    select source, board, harness_period, timer, if(harness_period = 1, '-infinity', started_at) as since
    from dim_harness_periods
) as periods on periods.source = judged.source and periods.board = judged.board and submitted_at >= since
