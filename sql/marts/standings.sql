-- Each author's best on each board's division, by the upstream's own rule. For a past date, use standings_at(t).
-- grain: source, board, division, author_key
-- materialize: view
-- rank: The author's place: by SOL score, highest first, or by KernelBot score, lowest first.
-- latency_ns: The time that the board shows, in nanoseconds.
from standings_at('9999-01-01')
