-- The shapes on which both a and b were timed in the same way, each with its best time. `dimension` says what they are:
-- 'library', 'version' or 'gpu'. `speedup` is above 1 where b is faster. Timings that beat their GPU's peak are left out.
-- materialize: macro
-- parameters: dimension, a, b, of_library := null
select
    family, operation, case when dimension <> 'library' then library end as library,
    case when dimension <> 'gpu' then gpu end as gpu, dtype, readable_axes(axes) as shape, timer,
    a_ns, latency_ns as b_ns, a_ns / latency_ns as speedup, a_version, version as b_version, a_gpu, gpu as b_gpu, axes
from comparable_timings(dimension, b, of_library := of_library)
join (
    -- It has no WITH, which early releases of DuckDB 1.4 cannot read back from a stored macro.
    select pairing, min(latency_ns) as a_ns, arg_min(version, latency_ns) as a_version, arg_min(gpu, latency_ns) as a_gpu
    from comparable_timings(dimension, a, of_library := of_library)
    group by pairing
) using (pairing)
qualify row_number() over (partition by pairing order by latency_ns) = 1
