-- The shapes on which both a and b were timed in the same way, each with its best time. `dimension` says what they are:
-- 'library', 'version' or 'gpu'. `speedup` is above 1 where b is faster. Timings that beat their GPU's peak are left out.
-- materialize: macro
-- parameters: dimension, a, b, of_library := null
with sides as not materialized (
    select
        *,
        hash(
            workload_digest, protocol_digest, gpu_count, case when dimension <> 'library' then library end,
            case when dimension <> 'gpu' then environment_digest end
        ) as pairing,
        case dimension
            when 'library' then library = lower(a) when 'version' then version = a when 'gpu' then is_gpu(gpu, a)
            else error('The first argument must be library, version or gpu.')
        end as is_a,
        case dimension when 'library' then library = lower(b) when 'version' then version = b else is_gpu(gpu, b) end
            as is_b
    from timings
    where is_eligible and library is not null and latency_ns is not null and not beats_peak
        and (of_library is null or timings.library = lower(of_library))
),

firsts as (
    select pairing, min(latency_ns) as a_ns, arg_min(version, latency_ns) as a_version, arg_min(gpu, latency_ns) as a_gpu
    from sides
    where is_a
    group by pairing
)

select
    family, operation, case when dimension <> 'library' then library end as library,
    case when dimension <> 'gpu' then gpu end as gpu, dtype, readable_axes(axes) as shape, timer,
    a_ns, latency_ns as b_ns, a_ns / latency_ns as speedup, a_version, version as b_version, a_gpu, gpu as b_gpu, axes
from sides join firsts using (pairing)
where is_b
qualify row_number() over (partition by pairing order by latency_ns) = 1
