-- All of a timing but its workload and its numbers.
-- materialize: internal
-- grain: config_id
select
    configs.* exclude (precedence) replace (coalesce(read_family(source, operation), family) as family),
    higher_is_better, group_of(operation_digest, environment_digest) as group_id
from staged_timing_configs as configs join dim_metrics using (metric, unit)
