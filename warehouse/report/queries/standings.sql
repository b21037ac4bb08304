-- The first places of each division.
with flagged as (
    select attempt_key, list(distinct flag order by flag) as flags
    from (select run_key, flag from flags) join fact_runs using (run_key)
    group by attempt_key
)

select
    coalesce(flags, []) as flags,
    source, board, division, rank, author, submission_id, latency_ns, sol_score, standing_score, submitted_at, is_private,
    count(*) over (partition by source, board, division) as author_count
from standings join (select attempt_key, is_private from fact_attempts) using (attempt_key)
left join flagged using (attempt_key)
qualify rank <= $places
order by rank
