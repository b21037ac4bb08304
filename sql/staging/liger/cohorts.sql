-- Each cohort with its manifests.
-- fills: cohorts
select
    comparison_key, 'liger' as source, operation_digest, workloads.workload_digest, workload_manifest, protocol_digest,
    protocol_manifest, environment_digest, environment_manifest,
    case when has_value then metric end as metric,
    case when has_value then unit end as unit,
    case when has_value then 'median' end as statistic
from cohort_keys join workloads using (case_id) join methods using (method_id)
