-- The trusted timings that estimates rest on, in the order of their slices, so that reading one slice costs little.
-- materialize: internal
-- partition: group_id by timing_group_versions
-- joins: as written
with configs as (
    select
        config_id, origin, operation_digest, in_ns(1, unit) as ns_per_unit,
        hash(source, family, gpu, library, version, timer, protocol_digest) as maker_id
    from build.timing_configs
    where is_changed(group_id) and project is null and library is not null and ns_per_unit is not null
),

workloads as (
    select workload_id, options_id, slice_sizes as sizes from build.timing_workloads
    where options_id is not null and operation_digest in (select operation_digest from configs)
)

select
    group_id, hash(maker_id, options_id, is_private) as slice_id, config_id, options_id, is_private,
    sizes[1] as size_1, sizes[2] as size_2, sizes[3] as size_3, sizes[4] as size_4, sizes[5] as size_5,
    sizes[6] as size_6, sizes[7] as size_7, value * ns_per_unit as ns
from (from build.timing_facts where is_changed(group_id) and ineligible_reason is null and not is_spike and value > 0)
join configs using (config_id)
join workloads using (workload_id)
join build.timing_versions as last on last.origin = configs.origin and last.version_id = last_version_id
order by group_id, slice_id
