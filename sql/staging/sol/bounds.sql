-- Baselines and bounds, unrounded: a bound can be far below a nanosecond. Cases go by position, since axes repeat.
-- fills: bounds
with cases as (
    select
        kernel_id,
        digest_of(workload_manifest) as workload_digest,
        number - 1 as case_position,
        as_amount(workload ->> 'baseline_latency_ms') * 1e6 as baseline_ns,
        case when not has_dummy_bounds then as_amount(workload ->> 'sol_ms') * 1e6 end as bound_ns
    from kernels, unnest(workloads) with ordinality as listed(workload, number)
),

baselines as (
    select kernel_id, exp(avg(ln(greatest(baseline_ns, 1e-9)) order by case_position)) as baseline_ns
    from cases
    group by kernel_id
    having bool_and(coalesce(baseline_ns, 0) > 0)
)

select * exclude (kernel_id), 'sol_published' as bound_method from cases
union all
select
    digest_of(workload_manifest), null, baseline_ns, case when not has_dummy_bounds then suite_bound_ms * 1e6 end,
    'sol_published'
from kernels left join baselines using (kernel_id)
