-- The staged timings as `kwh check` shows them.
-- times_peak: How many times faster it is than its GPU can be or, for an unknown one, than any can. A GEMM's missing
--   size counts as 1, and a missing dtype as fp8, so that this is never too high.
with filled as (
    select
        workload_id, family, weight_dtype, output_dtype, coalesce(input_dtype, 'fp8_e4m3') as input_dtype,
        case when family = 'gemm' then json_merge_patch('{"m": 1, "n": 1, "k": 1}', axes)::varchar else axes end as axes
    from staged.timing_workloads
),

best as (
    select max(fp4_tflops) as best_tflops, max(memory_gb_per_s) as best_memory, max(cache_mib) as best_cache
    from known_gpus
)

select
    operation, configs.family, given.axes, given.input_dtype, given.weight_dtype, given.scaling, gpu, gpu_count, library,
    version, implementation, timer, metric, statistic, value, unit, status, caveat, observed_at, input, position,
    case when status = 'passed' then in_ns(value, unit) end as latency_ns,
    given.flops / latency_ns / 1e3 as tflops, given.traffic / latency_ns as gb_per_s,
    times_peak(
        smallest.least_flops / latency_ns / 1e3, smallest.least_traffic / latency_ns, smallest.least_traffic,
        coalesce(highest_peak(
            given.input_class, given.weight_class,
            known.fp32_tflops, known.fp16_tflops, known.fp8_tflops, known.fp4_tflops, known.int8_tflops
        ), best_tflops),
        coalesce(known.memory_gb_per_s, best_memory), coalesce(known.cache_mib, best_cache)
    ) as times_peak
from staged.timing_rows
join with_known_gpu('staged.timing_configs', 'known_gpus', any_vendor := true) as configs using (config_id)
join with_work('staged.timing_workloads') as given using (workload_id)
join with_work('filled') as smallest using (workload_id)
join staged.inputs on inputs.version_id = last_version_id
cross join best
order by input, position
