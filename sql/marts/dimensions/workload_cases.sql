-- Each case of each workload that has runs, with its published baseline and bound. Cases go by position, since axes
-- can repeat.
-- grain: workload_digest, case_position
-- snapshot: follows dim_cohorts
-- case_position: The case's place in its suite, from 0.
-- case_id: The case's id in the suite's manifest.
-- axes: The case's axes in lower case, with its operation's constants merged in.
-- baseline_ns: SOL's scoring baseline for the case, in nanoseconds.
-- bound_ns: SOL's published bound for the case, in nanoseconds.
with listed as (
    select
        workload_digest,
        dim_operations.manifest -> '$.spec.axes' as declared,
        if(
            kind = 'suite', elements(contest_workloads.manifest -> '$.spec.cases'), [contest_workloads.manifest -> 'spec']
        ) as cases
    from build.contest_workloads left join dim_operations using (operation_digest)
),

cases as (
    select
        workload_digest, declared, unnest(cases) as item, (generate_subscripts(cases, 1) - 1)::integer as case_position
    from listed
),

bounds as (
    select workload_digest, case_position, min(baseline_ns) as baseline_ns, min(bound_ns) as bound_ns
    from staged_bounds
    group by all
)

select
    workload_digest, case_position, item ->> 'externalId' as case_id,
    with_constants(lower_keys(item -> 'axes'), declared) as axes,
    baseline_ns, bound_ns
from cases left join bounds using (workload_digest, case_position)
