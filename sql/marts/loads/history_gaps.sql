-- Stretches in which a board's submissions may have been missed, because its upstream lists only the newest ones.
-- grain: source, board, before_at
-- after_at: The newest submission that was seen before the gap. Null if the gap runs from the board's start.
-- before_at: The oldest one that was seen after it.
select source, board, min(after_at) as after_at, before_at from staged_gaps group by source, board, before_at
