-- What each slice is. One has several rows if its points are of several kernels or caveats.
-- materialize: internal
-- version_order: Higher for a newer version.
-- largest: Its greatest size along the axis that its family is swept on.
select
    slice_id, family, source, gpu, library, version, timer, protocol_digest, input_dtype, dtype, output_dtype, scaling,
    is_private, options, caveat, coalesce(list_contains(newest_for, dtype), false) as is_latest, points, largest,
    dense_rank() over (order by version_key(version) nulls first) as version_order, slice_counts.group_id
from build.slice_counts join build.timing_configs using (config_id) left join build.newest_configs using (config_id)
