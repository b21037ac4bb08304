-- shared_shapes summed up for each operation, library, GPU and dtype: the geometric mean and the median of b's speed-up
-- over a, on how many shapes each was faster beyond the noise, and the shapes where b won and lost most. `offset_ns` is
-- what b adds to every shape, and is given only where that describes the difference better than a ratio does. Where the
-- two were timed in different ways, the row has no figures and `not_compared` says why.
-- materialize: macro
-- parameters: dimension, a, b, of_library := null, all_versions := false
select
    family, operation, shared_library as library, a_gpu, b_gpu, dtype, shapes, geomean_speedup, b_faster, a_faster,
    best_speedup, readable_axes(any_value(axes) filter (where is_best)) as best_shape,
    worst_speedup, readable_axes(any_value(axes) filter (where not is_best)) as worst_shape,
    exp(ratios[2]) as median_speedup,
    case when shapes >= 4 and (gaps[3] - gaps[1]) / abs(gaps[2]) < least(0.5, (ratios[3] - ratios[1]) / abs(ratios[2]))
        then gaps[2]
    end as offset_ns,
    a_versions, b_versions
from build.compared_shapes
join (
    select *, unnest([best, worst]) as workload_id, unnest([true, false]) as is_best
    from (
        select
            summary, count(*) as shapes, exp(avg(ln(a_ns / b_ns))) as geomean_speedup,
            sum((a_ns / b_ns - 1 > default_noise())::integer)::bigint as b_faster,
            sum((b_ns / a_ns - 1 > default_noise())::integer)::bigint as a_faster,
            max(a_ns / b_ns) as best_speedup, arg_max(workload_id, a_ns / b_ns) as best,
            min(a_ns / b_ns) as worst_speedup, arg_min(workload_id, a_ns / b_ns) as worst,
            quantile_cont(ln(a_ns / b_ns), [0.25, 0.5, 0.75]) as ratios, quantile_cont(b_ns - a_ns, [0.25, 0.5, 0.75]) as gaps
        from build.paired_times(dimension, a, b, of_library, all_versions)
        join (select distinct pairing, summary from build.compared_sides(dimension, a, b, of_library, all_versions))
            using (pairing)
        group by summary
    )
) using (workload_id)
join (
    select
        summary, family, operation, shared_library, a_gpu, b_gpu, dtype,
        list_sort(list_distinct(list(version) filter (where not is_b))) as a_versions,
        list_sort(list_distinct(list(version) filter (where is_b))) as b_versions
    from build.compared_sides(dimension, a, b, of_library, all_versions)
    group by all
) using (summary)
group by all
union all by name
select * from build.unpaired_sides(dimension, a, b, of_library, all_versions)
order by shapes desc, family, operation, library, a_gpu, b_gpu, dtype
