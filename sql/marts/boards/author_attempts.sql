-- Each author's submissions to a ranked board in order, failures and regressions included, with the terms of each.
-- grain: attempt_key
-- materialize: view
-- snapshot: skip
-- attempt_number: The submission's place among the author's on this board, from 1.
-- latency_ns: The time that the board shows, in nanoseconds.
-- previous_latency_ns: The author's last passing time before it in the same division, in nanoseconds.
-- previous_attempt_key: The attempt that had that time.
-- change: The change from that time: -0.1 is 10% faster.
-- outcome: first, same_code (as that last passing one), improved, regressed, unchanged, failed or unscored.
-- licence: The source's licence. Null for a private row, and unknown for a live board that the dataset lacks.
-- attribution: The credit that the source asks for. Null for a private row.
-- rights: What the source's terms allow and ask, or why they do not cover the row.
with submissions as (
    select *, case when status = 'passed' and is_contending then latency_ns end as passing_ns
    from fact_attempts
    join (
        select source, board, is_redistributable as is_board_redistributable
        from dim_boards where ranking_rule is not null
    ) using (source, board)
    -- A submission's test, benchmark and secret runs are one step.
    qualify row_number() over (
        partition by source, board, division, author_key, submission_id
        order by passing_ns nulls last, is_failure(status) desc, attempt_key
    ) = 1
),

compared as (
    select
        *,
        dense_rank() over (
            partition by source, board, author_key order by submitted_at, submission_id
        ) as attempt_number,
        lag(passing_ns ignore nulls) over in_division as previous_latency_ns,
        lag(case when passing_ns is not null then attempt_key end ignore nulls) over in_division as previous_attempt_key,
        lag(case when passing_ns is not null then coalesce(code_key, attempt_key) end ignore nulls) over in_division
            as previous_code_key
    from submissions
    window in_division as (partition by source, board, author_key, division order by submitted_at, attempt_key)
)

select
    attempt_key, source, board, division, author_key, author, attempt_number, submission_id, submitted_at, status,
    latency_ns, previous_latency_ns,
    passing_ns / nullif(previous_latency_ns, 0) - 1 as change,
    case
        when is_failure(status) then 'failed'
        when passing_ns is null then 'unscored'
        when previous_latency_ns is null then 'first'
        when code_key = previous_code_key then 'same_code'
        when passing_ns < previous_latency_ns then 'improved'
        when passing_ns > previous_latency_ns then 'regressed'
        else 'unchanged'
    end as outcome,
    code_sha256,
    case when is_private then null when is_unlicensed then 'unknown' else licence end as licence,
    case when is_private then null else attribution end as attribution,
    case
        when is_private
            then 'Private: landed from elsewhere than the public upstream, so the source''s terms do not cover it.'
        when is_unlicensed
            then 'Its terms are not known: the board is not in the dataset that the source''s licence covers.'
        else rights
    end as rights,
    is_private, previous_attempt_key
from (
    select *, is_redistributable and not is_board_redistributable as is_unlicensed
    from compared join dim_sources using (source)
)
