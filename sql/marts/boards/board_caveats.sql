-- What to know before trusting a board's standings.
-- grain: source, board, division, caveat
-- materialize: view
-- division: The division that it applies to. Null for the whole board.
-- caveat: secret_runs or history_gaps.
-- explanation: A sentence to show beside the standings.
select
    source, board, division, 'secret_runs' as caveat,
    'These standings may count secret runs, which the site does not rank: no reading of its board covers all of them, '
    || 'so times and order can differ from the site''s.' as explanation
from fact_attempts
where is_eligible and is_unchecked
group by source, board, division
union all
select
    source, board, null, 'history_gaps',
    'Submissions to this board may have been missed, so its past standings and records may be incomplete.'
from history_gaps
group by source, board
