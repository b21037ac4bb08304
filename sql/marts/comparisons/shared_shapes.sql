-- The shapes on which both a and b were timed in the same way. `dimension` says what they are: 'library', 'version' or
-- 'gpu'. `speedup` is above 1 where b is faster. Each side has its newest trusted version or, with all_versions, its
-- best time over all of them. Spikes are left out.
-- materialize: macro
-- parameters: dimension, a, b, of_library := null, all_versions := false
select
    b_side.family, b_side.operation, b_side.shared_library as library,
    case when dimension <> 'gpu' then b_side.gpu end as gpu, b_side.dtype, readable_axes(axes) as shape, b_side.timer,
    a_ns, b_ns, a_ns / b_ns as speedup, a_side.version as a_version, b_side.version as b_version, a_side.gpu as a_gpu,
    b_side.gpu as b_gpu, axes::json as axes
from build.paired_times(dimension, a, b, of_library, all_versions)
join build.compared_sides(dimension, a, b, of_library, all_versions) as a_side on a_side.set_number = a_set
join build.compared_sides(dimension, a, b, of_library, all_versions) as b_side on b_side.set_number = b_set
join build.compared_shapes using (workload_id)
