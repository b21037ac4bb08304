-- shared_shapes summed up for each operation, library, GPU and dtype: the geometric mean of b's speed-up over a, on how
-- many shapes each was faster, and the shapes where b won and lost most.
-- materialize: macro
-- parameters: dimension, a, b, of_library := null
select
    family, operation, library, a_gpu, b_gpu, dtype, count(*) as shapes, exp(avg(ln(speedup))) as geomean_speedup,
    count(*) filter (where speedup > 1) as b_faster, count(*) filter (where speedup < 1) as a_faster,
    max(speedup) as best_speedup, readable_axes(arg_max(axes, speedup)) as best_shape,
    min(speedup) as worst_speedup, readable_axes(arg_min(axes, speedup)) as worst_shape
from shared_shapes(dimension, a, b, of_library := of_library)
group by family, operation, library, a_gpu, b_gpu, dtype
order by shapes desc, family, operation, library, a_gpu, b_gpu, dtype
