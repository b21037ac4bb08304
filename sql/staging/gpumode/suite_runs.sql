-- A run for each entry.
-- fills: runs, implementations
-- incremental: run_inputs
select runs.*, made_from
from kernelbot_suite_runs('run_inputs', 'suite_cohorts') as runs join run_inputs using (attempt_key)
