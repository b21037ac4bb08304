-- Every board, even one that nobody has attempted.
select source, board as name, deadline, ranking_rule, attempt_count, failure_rate
from dim_boards left join failure_rates using (source, board)
order by source, lower(board), board
