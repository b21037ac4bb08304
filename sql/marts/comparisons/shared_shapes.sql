-- The shapes on which both a and b were timed in the same way, each with its best time. `dimension` says what they are:
-- 'library', 'version' or 'gpu'. `speedup` is above 1 where b is faster. Timings that beat their GPU's peak are left out.
-- materialize: macro
-- parameters: dimension, a, b, of_library := null
with sides as (
    select
        family, operation, dtype, axes, timer, latency_ns, version, workload_digest, protocol_digest, gpu_count,
        case when dimension <> 'library' then library end as library,
        case when dimension <> 'gpu' then environment_digest end as environment,
        gpu,
        case dimension
            when 'library' then library = lower(a) when 'version' then version = a when 'gpu' then is_gpu(gpu, a)
            else error('The first argument must be library, version or gpu.')
        end as is_a,
        case dimension when 'library' then library = lower(b) when 'version' then version = b else is_gpu(gpu, b) end
            as is_b
    from timings
    where is_eligible and library is not null and latency_ns is not null and not beats_peak
        and (of_library is null or timings.library = lower(of_library))
)

select
    family, operation, library,
    case when dimension <> 'gpu' then min(gpu) end as gpu,
    dtype, readable_axes(axes) as shape, timer,
    min(latency_ns) filter (where is_a) as a_ns, min(latency_ns) filter (where is_b) as b_ns, a_ns / b_ns as speedup,
    arg_min(version, (latency_ns, version)) filter (where is_a) as a_version,
    arg_min(version, (latency_ns, version)) filter (where is_b) as b_version,
    arg_min(sides.gpu, (latency_ns, sides.gpu)) filter (where is_a) as a_gpu,
    arg_min(sides.gpu, (latency_ns, sides.gpu)) filter (where is_b) as b_gpu,
    axes
from sides
where is_a or is_b
group by family, operation, library, dtype, axes, timer, workload_digest, protocol_digest, environment, gpu_count
having bool_or(is_a) and bool_or(is_b)
