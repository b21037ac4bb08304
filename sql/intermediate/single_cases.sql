-- The contests' workloads that are one case, with typed axes and the work that they imply.
-- materialize: internal
with cases as (
    select * exclude (case_position) replace (axes::varchar as axes)
    from canonical_cases semi join (from build.contest_workloads where kind = 'case') using (workload_digest)
)

from with_work('cases')
