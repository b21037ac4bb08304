-- A run for each passed, scored flat row.
-- fills: runs, implementations
from kernelbot_suite_runs('scored', 'suite_cohorts')
