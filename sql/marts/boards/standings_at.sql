-- The standings at a time, by today's eligibility. A date, or a time without a zone, means UTC. Columns as in
-- standings.
-- materialize: macro
-- parameters: t
select
    bests.source, bests.board, bests.division,
    row_number() over (
        partition by bests.source, bests.board, bests.division order by order_value, bests.submitted_at, attempt_key
    ) as rank,
    bests.author_key, author, submission_id, latency_ns, sol_score, bests.submitted_at, origin, attempt_key,
    standing_score, ranked_by
from (
    -- It has no WITH, which early releases of DuckDB 1.4 cannot read back from a stored macro.
    -- The earlier submission wins a tie.
    select
        source, board, division, author_key, submitted_at, attempt_key, ranked_by,
        case when starts_with(ranking_rule, 'highest_') then -standing_score else standing_score end as order_value
    from fact_attempts join dim_boards using (source, board)
    where is_eligible and ranking_rule is not null and submitted_at <= utc_instant(t)
    qualify row_number() over (
        partition by source, board, division, author_key order by order_value, submitted_at, attempt_key
    ) = 1
) as bests
join fact_attempts using (attempt_key)
