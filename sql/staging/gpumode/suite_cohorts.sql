-- The same cohorts as the dataset's flat rows.
-- fills: cohorts, operations
from kernelbot_suite_cohorts('attempts', 'kernelbot_boards', 'kernelbot_runners')
