-- How many points each benchmark configuration gives to each slice.
-- materialize: internal
-- partition: group_id by timing_group_versions
with counted as (
    select group_id, slice_id, config_id, options_id, is_private, count(*) as points, max(size_1) as largest
    from build.slice_points
    where is_changed(group_id)
    group by all
)

from counted join (
    select distinct options_id, slice_options as options, input_dtype, dtype, output_dtype, scaling
    from build.timing_workloads
    where options_id in (select options_id from counted)
        and operation_digest in (select operation_digest from build.timing_configs where is_changed(group_id))
) using (options_id)
