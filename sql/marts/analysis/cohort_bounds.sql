-- A lower bound on each cohort's time, where a sound one is known: the published bound, else a floor from dim_gpus.
-- grain: comparison_key
-- snapshot: follows dim_cohorts
-- baseline_ns: The geometric mean of the published baselines, in nanoseconds.
with timed as (
    select comparison_key, workload_digest, environment_digest, statistic
    from dim_cohorts
    where in_ns(1, unit) is not null
),

published as (
    select workload_digest, min(bound_ns) as bound_ns, min(baseline_ns) as baseline_ns, min(bound_method) as bound_method
    from staged_bounds
    where case_position is null
    group by workload_digest
),

launched as (
    select workload_digest, exp(avg(ln(greatest(bound_ns, launch_ns())) order by case_position)) as launched_ns
    from workload_cases
    group by workload_digest
    having count(bound_ns) = count(*) and min(bound_ns) < launch_ns()
),

cold_boards as (select source, board from dim_harness_periods group by all having bool_and(clears_cache)),

cold as (select comparison_key, true as is_cold from leads semi join cold_boards using (source, board)),

case_floors as (
    select
        comparison_key,
        case_position,
        -- What fits in the cache need not cross the memory bus while the clock runs, unless the harness evicted it.
        greatest(bytes - cache_mib * 1048576, if(is_cold, input_bytes, 0)) / memory_gb_per_s as memory_ns,
        flops / 1e3 / peak_of(peak_class('fp' || bits), fp32_tflops, fp16_tflops, fp8_tflops, fp4_tflops, null) as compute_ns,
        nullif(greatest(memory_ns, compute_ns), 0) as floor_ns,
        if(statistic = 'last_case', 1, case_count) as cases_scored
    from timed
    anti join published using (workload_digest)
    join (select workload_digest, case_count from build.contest_workloads) using (workload_digest)
    join case_work using (workload_digest)
    join (select environment_digest, gpu from dim_environments where gpu_count = 1) using (environment_digest)
    join dim_gpus using (gpu)
    left join cold using (comparison_key)
    where case_count = 1 or statistic = 'geomean' or (statistic = 'last_case' and case_position = case_count - 1)
),

bounds as (
    select comparison_key, bound_ns as work_bound_ns, launched_ns, bound_method, baseline_ns
    from timed join published using (workload_digest) left join launched using (workload_digest)
    where bound_ns > 0
    union all by name
    select
        comparison_key,
        exp(avg(ln(floor_ns) order by case_position)) as work_bound_ns,
        exp(avg(ln(greatest(floor_ns, launch_ns())) order by case_position)) as launched_ns,
        if(count_if(floor_ns = compute_ns) * 2 > count(*), 'compute_floor', 'memory_floor') as bound_method
    from case_floors
    group by comparison_key, cases_scored
    having count(floor_ns) = cases_scored
)

select comparison_key, greatest(work_bound_ns, launched_ns, launch_ns()) as bound_ns, bound_method, baseline_ns, work_bound_ns
from bounds
