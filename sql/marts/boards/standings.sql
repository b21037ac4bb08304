-- Each author's best on each board's division, by the upstream's own rule. For a past date, use standings_at(t).
-- grain: source, board, division, author_key
-- materialize: view
-- rank: The author's place, by the board's ranking_rule.
-- latency_ns: The time that the board shows, in nanoseconds.
-- standing_score: What the board ranks by.
-- ranked_by: What that is, such as time or SOL score.
from standings_at('9999-01-01')
