-- For the GPUs with most of them, each library's best throughput on square GEMM weights, in the most measured dtype.
with points as (
    select gpu, dtype, input_dtype, scaling, timer, library, m, max(tflops) as tflops
    from timings
    semi join (from dim_sources where is_redistributable or not $redistributable_only) using (source)
    where family = 'gemm' and batch = 1 and n = 4096 and k = 4096 and m > 0 and run_key is null and project is null
        and is_comparable(is_eligible, is_spike, is_latest, beats_peak) and tflops > 0 and not is_private
    group by all
),

configs as (
    select gpu, dtype, input_dtype, scaling, timer, count(*) as size from points group by gpu, dtype, input_dtype, scaling, timer
    having count(distinct m) > 2
    qualify row_number() over (partition by gpu order by dtype = 'bf16' desc, size desc, dtype, input_dtype, scaling, timer) = 1
    order by size desc, gpu
    limit $charts
)

select points.gpu, points.dtype, library, m, tflops
from points join configs
    on (points.gpu, points.dtype, points.input_dtype, points.scaling, points.timer)
        is not distinct from (configs.gpu, configs.dtype, configs.input_dtype, configs.scaling, configs.timer)
order by size desc, points.gpu, library, m
