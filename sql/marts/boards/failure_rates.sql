-- How often attempts fail on each board. Unscored, unfinished and skipped attempts are neither passes nor failures.
-- grain: source, board
-- materialize: view
-- attempts: All attempts.
-- passed: Those that passed.
-- failed: Those that ended in a failure of any kind.
-- failure_rate: failed / (passed + failed), among the attempts with counts_for_failure_rate. Null if there are none, as
--   on KernelBot's flat boards, whose files do not tell failures, and on a board that is known only second-hand.
-- skipped: Workloads that were never run, because the solution had already failed others.
select
    source, board,
    count(*) as attempts,
    count(*) filter (status = 'passed') as passed,
    count(*) filter (is_failure(status) and not is_skipped) as failed,
    case when bool_or(origin = source) then
        count(*) filter (counts_for_failure_rate and is_failure(status))
        / nullif(count(*) filter (counts_for_failure_rate and (status = 'passed' or is_failure(status))), 0)
    end as failure_rate,
    count(*) filter (is_skipped) as skipped
from fact_attempts
group by source, board
