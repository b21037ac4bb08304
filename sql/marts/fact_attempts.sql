-- Each upstream evaluation, failed and unfinished ones too. A ranked per-shape KernelBot submission has two, its public
-- and its secret run, and nothing tells which is which.
-- grain: attempt_key
-- upstream_status: The upstream's own word for the status.
-- latency_ns: The time that the board shows for the attempt, in nanoseconds.
-- sol_score: The score that SOL's board ranks by. It moves when bounds are revised.
-- is_contending: Whether it is the kind of attempt that its board ranks: scored, and in the ranked mode.
-- is_eligible: Whether it counts in the standings.
-- is_disqualified: Whether the upstream disqualified it.
-- disqualification_reason: The upstream's reason.
-- disqualified_at: When the upstream says that it did.
-- disqualified_seen_at: The load that first showed it disqualified.
-- labels: Details outside the identity, such as the worker or the torch version.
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

judged as (
    select *, case
        when status <> 'passed' then 'STATUS_' || upper(status)
        when disqualified_seen_at is not null then 'DISQUALIFIED'
        when withdrawn_at is not null then 'WITHDRAWN'
        when not is_contending then 'MISSING_PRIMARY_METRIC'
        when latency_ns < 100 then 'IMPLAUSIBLE'
    end as ineligible_reason
    from kept
)

select
    attempt_key, judged.source, origin, judged.board, division, submission_id, author_key,
    coalesce(author, dim_authors.name) as author,
    mode, status, upstream_status, score_seconds, standing_score as sol_score, latency_ns, submitted_at,
    is_contending, ineligible_reason is null as is_eligible, ineligible_reason,
    disqualified_seen_at is not null as is_disqualified, disqualification_reason, disqualified_at, disqualified_seen_at,
    harness_period, timer, file_name, code_sha256, code_key, labels,
    load_id, first_seen_at, last_seen_at, withdrawn_at, is_private
from judged
join dim_authors using (author_key)
asof left join (
    select source, board, harness_period, timer, if(harness_period = 1, '-infinity', started_at) as since
    from dim_harness_periods
) as periods on periods.source = judged.source and periods.board = judged.board and submitted_at >= since
