-- The rows of `timings` that intermediate/slices/slice_points.sql takes.
-- materialize: internal view
select
    hash(source, library, version, timer, protocol_digest, input_dtype, output_dtype, scaling, is_private, options, family, gpu, dtype)
        as slice_id,
    *
from (
    select
        family, source, gpu, library, version, timer, protocol_digest, input_dtype, dtype, output_dtype, scaling, is_private,
        caveat, is_latest, latency_ns, slice_options(family, axes, "window", kv_len - q_len) as options,
        slice_sizes(family, axes) as sizes
    from timings
    where is_eligible and is_spike is not true and run_key is null and project is null and library is not null
        and dtype is not null and latency_ns > 0
)
where is_whole_shape(sizes)
