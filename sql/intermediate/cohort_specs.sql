-- Each cohort once, as its best origin describes it.
-- materialize: scratch
select * exclude (workload_manifest, protocol_manifest, environment_manifest)
from staged_cohorts
qualify row_number() over (partition by comparison_key order by precedence, source, statistic) = 1
