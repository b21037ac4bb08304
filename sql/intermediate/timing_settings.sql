-- All of a timing but its workload and its numbers.
-- materialize: internal
-- grain: setting_id
select settings.* exclude (precedence), higher_is_better, group_of(operation_digest, environment_digest) as group_id
from staged_timing_settings as settings join dim_metrics using (metric, unit)
