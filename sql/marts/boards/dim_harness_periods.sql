-- Each period in which a board's harness and cases stood still. The times are those of commits, not of deployments.
-- grain: source, board, harness_period
-- started_at: When the change was committed.
-- ended_at: When the next one was. Null for the board's last period.
-- change: What changed.
-- statistic: How the board was scored: geomean or last_case.
-- case_count: How many cases were timed.
-- clears_cache: Whether the L2 cache was cleared between samples.
-- uses_graph: Whether samples ran inside a CUDA graph.
select
    source, board, harness_period, started_at, ended_at, change, statistic, timer, case_count, clears_cache, uses_graph
from harness_periods
