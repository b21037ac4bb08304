-- Who wins each single shape of a ranked board, against who wins the board.
-- grain: comparison_key
-- materialize: view
-- workload: The shape.
-- board_rank: The shape winner's place in the board's standings.
-- board_leader: Who leads the board.
-- is_board_leader: Whether that is the shape's winner.
select
    comparison_key, leads.source, leads.board, leads.division, workload, leads.author_key, leads.author,
    leads.latency_ns,
    run_key, own.rank as board_rank, leader.author as board_leader,
    leads.author_key = leader.author_key as is_board_leader
from leads
semi join (
    select comparison_key from dim_cohorts join build.contest_workloads using (workload_digest) where kind = 'case'
) using (comparison_key)
left join standings as own using (source, board, division, author_key)
join standings as leader using (source, board, division)
where leader.rank = 1
