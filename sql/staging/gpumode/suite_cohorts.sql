-- The same cohorts as the dataset's flat rows.
-- fills: cohorts, operations
-- keeps: board, runner, mode, manifest_statistic, support_json, benchmark_json
from kernelbot_suite_cohorts('attempts', 'kernelbot_boards', 'kernelbot_runners')
