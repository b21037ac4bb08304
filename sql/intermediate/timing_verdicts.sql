-- The slices of slice_faults, and those that share a file with an impossible one and are far faster than the library's
-- previous version. One collector wrote the whole file. docs/trust.md gives the reasons for the thresholds.
-- materialize: internal
-- partition: group_id by timing_group_versions
-- joins: as written
-- time_ratio: The median of its times over those of earlier_version, on shared_shapes shapes. Null if it has too few.
with faults as (from build.slice_faults where is_changed(group_id)),

configs as (
    select
        group_id, config_id, origin, version, hash(group_id, library, timer, metric, statistic) as series,
        dense_rank() over (partition by series order by version_key(version)) as age
    from build.timing_configs
    where is_changed(group_id) and status = 'passed' and project is null and in_ns(1, unit) is not null
),

broken_files as (select distinct origin, last_version_id, series from faults join configs using (config_id) where beats_peak),

-- The rows that are trusted so far, of the libraries that have a broken file.
trusted as materialized (
    select
        configs.group_id, config_id, last_version_id, kind_id, is_windowed, workload_id, value, configs.origin, series,
        version, age, is_private, hash(configs.origin, last_version_id) in (
            select hash(origin, last_version_id) from broken_files
        ) as is_in_broken_file
    from (from staged_timing_rows where is_changed(group_id) and group_id in (select group_id from faults where beats_peak)) as rows
    join (from configs semi join broken_files using (series)) as configs using (config_id)
    join (from build.timing_versions where ended_at is null) as last
        on last.origin = rows.origin and last.version_id = last_version_id
    join (
        select workload_id, kind_id, "window" is not null as is_windowed from build.timing_workloads
        where operation_digest in (
            select operation_digest from build.timing_configs semi join (from faults where beats_peak) using (config_id)
        )
    ) using (workload_id)
    anti join (from faults where reason is not null) using (config_id, last_version_id, kind_id)
),

-- A sound file is a better yardstick than a later broken one. A private load changes nothing of a public row.
paired as (
    select
        later.config_id, later.last_version_id, later.kind_id,
        min(later.value) / arg_min(earlier.value, (earlier.is_in_broken_file, -earlier.age, earlier.value)) as ratio,
        arg_min(earlier.version, (earlier.is_in_broken_file, -earlier.age, earlier.value)) as earlier_version
    from trusted as earlier
    join (from trusted where is_in_broken_file) as later using (series, workload_id)
    where earlier.age < later.age and earlier.is_private <= later.is_private
    group by later.config_id, later.last_version_id, later.kind_id, workload_id
),

compared as (
    select
        config_id, last_version_id, kind_id, count(*) as shared_shapes, median(ratio) as time_ratio,
        max(earlier_version) as earlier_version
    from paired
    group by all
    having shared_shapes >= 3
),

-- A slice that no earlier version has is set aside if all of its file's slices that can be compared are.
too_fast as (
    select * exclude (origin)
    from (
        select group_id, origin, config_id, last_version_id, kind_id, is_windowed, count(*) as timings
        from trusted where is_in_broken_file group by all
    )
    left join compared using (config_id, last_version_id, kind_id)
    qualify coalesce(time_ratio, max(time_ratio) over (partition by origin, last_version_id)) < 0.6
)

select
    group_id, config_id, last_version_id, kind_id,
    coalesce(faults.is_windowed, too_fast.is_windowed) as is_windowed, coalesce(faults.timings, too_fast.timings) as timings,
    impossible, spikes, worst, admission, busy, busy_growth, twins, twin_ratio, shared_shapes, time_ratio, earlier_version,
    case when too_fast.timings is null then reason else 'BROKEN_FILE' end as reason
from faults full join too_fast using (group_id, config_id, last_version_id, kind_id)
