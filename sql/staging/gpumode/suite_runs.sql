-- A run for each entry.
-- fills: runs, implementations
from kernelbot_suite_runs('attempts', 'suite_cohorts')
