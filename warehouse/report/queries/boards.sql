-- Every board, even one that nobody has attempted.
select
    source, board as name, deadline, ranking_rule, ranked_by, attempt_count, failure_rate, is_private,
    coalesce(private_attempts, 0) as private_attempts
from dim_boards
left join failure_rates using (source, board)
left join (select source, board, count(*) as private_attempts from fact_attempts where is_private group by all)
    using (source, board)
where is_redistributable or not $redistributable_only
order by source, lower(board), board
