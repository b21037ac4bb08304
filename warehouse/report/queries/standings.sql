-- The first places of each division.
select
    source, board, division, rank, author, submission_id, latency_ns, sol_score, submitted_at,
    count(*) over (partition by source, board, division) as author_count
from standings
qualify rank <= $places
order by rank
