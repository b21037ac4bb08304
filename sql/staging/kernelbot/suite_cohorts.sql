-- The flat rows' cohorts.
-- fills: cohorts, operations
from kernelbot_suite_cohorts('scored', 'kernelbot_boards', 'kernelbot_runners')
