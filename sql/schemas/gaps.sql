-- Stretches of a board's history in which submissions may have been missed.
-- after_at: The newest submission that was seen before it. Null from the board's start.
-- before_at: The oldest one that was seen after it.
create table gaps (
    source varchar not null, board varchar not null, after_at timestamptz, before_at timestamptz
);
