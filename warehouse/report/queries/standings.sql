-- The first places of each division.
select
    source, board, division, rank, author, submission_id, latency_ns, sol_score, standing_score, submitted_at, is_private,
    count(*) over (partition by source, board, division) as author_count
from standings join (select attempt_key, is_private from fact_attempts) using (attempt_key)
qualify rank <= $places
order by rank
