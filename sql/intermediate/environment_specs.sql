-- Each environment of a run or a timing, once.
-- materialize: scratch
select environment_digest, any_value(environment_manifest) as environment_manifest
from (
    select environment_digest, environment_manifest from staged_cohorts
    union all
    select environment_digest, environment_manifest from build.timing_configs
)
group by environment_digest
