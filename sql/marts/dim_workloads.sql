-- What an operation is run on: one case, or a suite that is scored as a whole.
-- grain: workload_digest
-- snapshot: follows dim_cohorts
-- kind: case or suite.
-- case_count: How many cases it has. 0 for an uncurated suite, whose cases are not known.
-- summary: Its axes, or its size, for people to read.
-- comparator: How correctness is judged.
with workloads as (
    select distinct workload_digest, operation_digest, workload_manifest::json as manifest from cohort_specs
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
