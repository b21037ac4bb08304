-- Each board: a problem that an upstream ranks or benchmarks.
-- grain: source, board
-- board_id: The upstream's id.
-- deadline: When it closes, if it does.
-- ranking_rule: What its standings go by: lowest_score or highest_sol_score. Null where the upstream ranks nobody.
-- statistic: How its score is made from the cases, where that is known: geomean or last_case.
-- attempt_count: How many attempts it has.
with described as (
    select
        source, board,
        arg_min(board_id, (precedence, board_id)) as board_id,
        -- A live board knows best when it closes.
        arg_max(deadline, (precedence, deadline)) as deadline,
        max(ranking_rule) as ranking_rule
    from staged_boards
    group by source, board
),

used as (select source, board, count(*) as attempt_count from fact_attempts group by all)

select source, board, board_id, deadline, ranking_rule, statistic, timer, coalesce(attempt_count, 0) as attempt_count
from described
full join used using (source, board)
left join (from dim_harness_periods where ended_at is null) using (source, board)
