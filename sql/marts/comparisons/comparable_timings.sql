-- The timings of one library, version or GPU that may be compared, of all versions. Columns as in timings, and `pairing`,
-- which is equal where two timings differ only in that dimension.
-- materialize: macro
-- parameters: dimension, side, of_library := null
select
    *,
    hash(
        workload_digest, protocol_digest, gpu_count, case when dimension <> 'library' then library end,
        case when dimension <> 'gpu' then environment_digest end
    ) as pairing
from timings
where is_comparable(is_eligible, is_spike, is_latest, beats_peak) and library is not null and latency_ns is not null
    and (of_library is null or timings.library = lower(of_library))
    and case dimension
        when 'library' then library = lower(side) when 'version' then version = side when 'gpu' then is_gpu(gpu, side)
        else error('The first argument must be library, version or gpu.')
    end
