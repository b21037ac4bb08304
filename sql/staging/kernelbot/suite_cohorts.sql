-- The flat rows' cohorts.
-- fills: cohorts, operations
-- keeps: board, runner, mode, manifest_statistic, support_json, benchmark_json
from kernelbot_suite_cohorts('scored', 'kernelbot_boards', 'kernelbot_runners')
