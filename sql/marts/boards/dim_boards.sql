-- Each board: a problem that an upstream ranks or benchmarks.
-- grain: source, board
-- board_id: The upstream's id.
-- deadline: When it closes, if it does.
-- ranking_rule: What its standings go by: a ranking_rule of dim_metrics. Null where the upstream ranks nobody.
-- statistic: How its score is made from the cases, where that is known: geomean or last_case.
-- attempt_count: How many attempts it has.
-- is_private: Whether it is known only from private loads.
-- is_redistributable: Whether its public rows may be passed on. Not known of a live board that the dataset lacks.
-- ranked_by: The title of that rule's metric, such as time or SOL score.
with described as (
    select
        source, board,
        arg_min(board_id, (precedence, board_id)) as board_id,
        -- A live board knows best when it closes.
        arg_max(deadline, (precedence, deadline)) as deadline,
        max(ranking_rule) as ranking_rule,
        bool_and(is_private) as is_private,
        bool_or(is_licensed and not is_private) as is_licensed
    from staged_boards
    group by source, board
),

used as (
    select source, board, count(*) as attempt_count, bool_and(is_private) as is_private from fact_attempts group by all
)

select
    source, board, board_id, deadline, ranking_rule, statistic, timer, coalesce(attempt_count, 0) as attempt_count,
    coalesce(described.is_private, true) and coalesce(used.is_private, true) as is_private,
    is_redistributable and coalesce(is_licensed, not used.is_private) as is_redistributable,
    ranked_by
from described
full join used using (source, board)
left join dim_sources using (source)
left join (select ranking_rule, min(title) as ranked_by from dim_metrics group by all) using (ranking_rule)
left join (from dim_harness_periods where ended_at is null) using (source, board)
