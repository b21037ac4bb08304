-- The contests' workloads that are one case, with typed axes and the work that they imply.
-- materialize: internal
with cases as (
    select * exclude (case_position) replace (axes::varchar as axes)
    from canonical_cases semi join (from build.contest_workloads where kind = 'case') using (workload_digest)
)

select * exclude (least_flops, least_traffic, sweep_axis, swept_size) from with_work('cases')
