-- shared_shapes summed up for each operation, library, GPU and dtype: the geometric mean of b's speed-up over a, on how
-- many shapes each was faster, and the shapes where b won and lost most.
-- materialize: macro
-- parameters: dimension, a, b, of_library := null
select
    family, operation, library, a_gpu, b_gpu, dtype, count(*) as shapes, exp(avg(ln(speedup))) as geomean_speedup,
    count(*) filter (where speedup > 1) as b_faster, count(*) filter (where speedup < 1) as a_faster,
    max(speedup) as best_speedup, arg_max(shape, (speedup, shape)) as best_shape,
    min(speedup) as worst_speedup, arg_min(shape, (speedup, shape)) as worst_shape
from shared_shapes(dimension, a, b, of_library := of_library)
group by all
order by shapes desc, family, operation, library, a_gpu, b_gpu, dtype
