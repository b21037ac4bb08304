-- The workloads of runs. dim_workloads adds the far more numerous ones of timings.
-- materialize: internal
-- grain: workload_digest
with workloads as (
    select workload_digest, min(operation_digest) as operation_digest, any_value(workload_manifest)::json as manifest
    from staged_cohorts
    group by workload_digest
)

select
    workload_digest,
    operation_digest,
    if((manifest ->> 'kind') = 'WorkloadSuite', 'suite', 'case') as kind,
    if(kind = 'suite', len(elements(manifest -> '$.spec.cases')), 1) as case_count,
    case
        when kind = 'case' then array_to_string(
            list_transform(members(manifest -> '$.spec.axes'), lambda axis: concat(axis.key, '=', text_of(axis.value))),
            ' ')
        when case_count = 0 then 'suite'
        else format('suite of {} cases', case_count)
    end as summary,
    sorted_set(list_append(dtypes, manifest ->> '$.spec.axes.dtype')) as dtypes,
    manifest ->> '$.spec.correctness.comparator' as comparator,
    manifest
from workloads left join (select operation_digest, dtypes from dim_operations) using (operation_digest)
