-- How often attempts fail on each board. Unscored and unfinished attempts are neither passes nor failures.
-- grain: source, board
-- materialize: view
-- attempts: All attempts.
-- passed: Those that passed.
-- failed: Those that ended in a failure of any kind.
-- failure_rate: failed / (passed + failed).
select
    source, board,
    count(*) as attempts,
    count(*) filter (status = 'passed') as passed,
    count(*) filter (is_failure(status)) as failed,
    failed / nullif(passed + failed, 0) as failure_rate
from fact_attempts
group by source, board
