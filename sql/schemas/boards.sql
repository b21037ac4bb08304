-- The problems that an upstream ranks.
-- board_id: The upstream's id.
-- deadline: When it closes, if it does.
-- ranking_rule: A ranking_rule of dim_metrics, such as lowest_score or highest_throughput. Null if it ranks nobody.
-- is_licensed: False where this origin does not show that the source's terms cover the board.
-- input: Where it is not licensed, the input that holds its rows.
create table boards (
    source varchar not null, board varchar not null, board_id varchar, deadline timestamptz, ranking_rule varchar,
    is_private boolean not null, is_licensed boolean default true, input varchar
);
