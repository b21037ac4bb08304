-- Each division's first few cohorts: a suite before a single shape, a time before memory, then the most contested.
with private_runs as (select run_key from fact_runs semi join (from fact_attempts where is_private) using (attempt_key)),

flagged as (select run_key, list(flag order by flag) as flags from flags semi join leads using (run_key) group by run_key),

placed as (
    select
        coalesce(flags, []) as flags,
        source, board, division, comparison_key, workload, mode, metric, cohort_size, author, value, unit,
        gap, noise, verdict, bound_ns, if(bound_ns > work_bound_ns, 'launch_floor', bound_method) as bound_method, headroom,
        run_key in (from private_runs) as is_private,
        row_number() over (
            partition by source, board, division
            order by kind = 'suite' desc, latency_ns is null, cohort_size desc, value desc, comparison_key
        ) as place
    from leads
    join (select comparison_key, workload_digest, protocol_digest, metric from dim_cohorts) using (comparison_key)
    join (select workload_digest, kind from dim_workloads) using (workload_digest)
    join (select protocol_digest, mode from dim_protocols) using (protocol_digest)
    left join flagged using (run_key)
    left join (select comparison_key, bound_ns, work_bound_ns, bound_method, headroom from headroom) using (comparison_key)
)

select * exclude (place) from placed where place <= $cohorts order by place
