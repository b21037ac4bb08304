-- The slices whose own rows show a fault. A slice is the current rows of one file with one kernel, version and set of
-- dtypes, with or without a window. docs/trust.md gives the reasons for the thresholds.
-- materialize: internal
-- partition: group_id by timing_group_versions
-- joins: as written
-- reason: Why the whole slice is distrusted. Null if only single rows are at fault.
-- impossible: The workload and value of each row that is beyond its GPU's peak by more than the margin.
-- spikes: The workloads with a time that is far above its neighbours', and a bound just below that time.
with judged_configs as (
    select group_id, config_id, source, family, operation, operation_digest, gpu, library, version, timer, unit
    from build.timing_configs
    where is_changed(group_id) and status = 'passed' and project is null
),

configs as (
    select
        config_id, in_ns(1, unit) as ns_per_unit, unit = 'TFLOP/s' as is_tflops, unit = 'GB/s' as is_gb_per_s,
        -- Launching can hide the growth of an eager time, and tiles that of a small GEMM.
        timer <> 'eager' and regexp_matches(family, '^(attention|mla)_') as must_grow,
        case when family <> 'collective' then known.memory_gb_per_s::double end as memory, known.cache_mib::double as cache,
        known.fp32_tflops::double as fp32, known.fp16_tflops::double as fp16, known.fp8_tflops::double as fp8,
        known.fp4_tflops::double as fp4, known.int8_tflops::double as int8,
        -- Growth can be judged on an unknown GPU too.
        coalesce(memory, best_memory) as likely_memory, best_tflops,
        case when must_grow then 0 else coalesce(cache, best_cache) * 1048576 end as free_bytes
    from
        with_known_gpu('judged_configs', 'known_gpus', any_vendor := true),
        (
            select max(memory_gb_per_s)::double, max(fp4_tflops)::double, max(cache_mib)::double from known_gpus
        ) as best(best_memory, best_tflops, best_cache)
),

current_rows as not materialized (
    select config_id, last_version_id, workload_id, value
    from staged_timing_rows as rows
    semi join (from build.timing_versions where ended_at is null) as last
        on last.origin = rows.origin and last.version_id = last_version_id
    where is_changed(group_id)
),

workloads as not materialized (
    select * exclude (source, family) from build.timing_workloads semi join judged_configs using (operation_digest)
),

rated as (
    select
        config_id, last_version_id, kind_id, workload_id, value, sweep_id, sweep_size,
        value * ns_per_unit as ns,
        highest_peak(input_class, weight_class, fp32, fp16, fp8, fp4, int8) as peak,
        times_peak(
            case when is_tflops then value else least_flops / ns / 1e3 end,
            case when is_gb_per_s then value else least_traffic / ns end,
            least_traffic, peak, memory, cache
        ) as excess,
        coalesce(excess > peak_margin(), false) as is_impossible,
        greatest(least_flops / coalesce(peak, best_tflops) / 1e3, (traffic - free_bytes) / likely_memory) as ideal_ns,
        sweep_size >= 512 and ideal_ns > 5000 and ideal_ns > ns * case when must_grow then 1 / 3 else peak_margin() end as is_busy,
        must_grow and sweep_size >= 1024 and ideal_ns > 0.1 * ns as is_long,
        case when is_busy or is_long then ln(ideal_ns) end as log_work,
        case when ns > 0 then ln(1 + ns) end as log_ns
    from current_rows join configs using (config_id) join workloads using (workload_id)
),

sweeps as (
    select
        config_id, last_version_id, kind_id, sweep_id, count(*) as timings, min(workload_id) as workload_id,
        max(sweep_size) as largest,
        -- The power of the work that the time grows by. It is 1 for a busy GPU.
        regr_slope(log_ns, case when is_busy then log_work end) as busy_growth, count_if(is_busy) as busy,
        regr_slope(log_ns, case when is_long then log_work end) as long_growth,
        -- Sorting a list of integers costs a third of what a window does.
        list_sort(list(sweep_point(sweep_size, log_ns)) filter (sweep_size > 0 and ns > 0 and not is_impossible)) as points
    from rated
    group by config_id, last_version_id, kind_id, sweep_id
),

too_fast as (
    select
        config_id, last_version_id, kind_id, list({'workload_id': workload_id, 'value': value}) as impossible,
        -- An empty problem that returns at once says nothing of the others.
        count_if(sweep_size is distinct from 0) as too_fast, max(sweep_size) as largest_too_fast,
        max({'excess': excess, 'workload_id': workload_id, 'ns': ns}) as worst
    from rated
    where is_impossible
    group by all
),

spiked as (
    select
        config_id, last_version_id, kind_id,
        list({'workload_id': workload_id, 'value': (0.99 * exp(point_log_ns(point)) - 1) / ns_per_unit}) as spikes
    from workloads
    join (select config_id, last_version_id, sweep_id, unnest(spikes_among(points)) as point from sweeps) as found
        on workloads.sweep_id = found.sweep_id and sweep_size = point_size(point)
    join configs using (config_id)
    group by all
),

slices as (
    select
        config_id, last_version_id, kind_id, sum(timings)::bigint as timings, min(workload_id) as workload_id,
        max(largest) as largest, (sum(busy) filter (isfinite(busy_growth)))::bigint as busy,
        median(busy_growth) filter (isfinite(busy_growth)) as busy_growth,
        median(long_growth) filter (isfinite(long_growth)) as long_growth
    from sweeps
    group by all
),

described as (
    select slices.*, group_id, source, library, version, operation, gpu, family, "window" is not null as is_windowed
    from slices join judged_configs using (config_id) join workloads using (workload_id)
),

-- Unwindowed prefill whose time grows with the length and not with its square, beside the same shapes with a window.
twins as (
    select config_id, last_version_id, kind_id, count(*) as twins, median(ratio) as twin_ratio
    from (
        select
            config_id, last_version_id, any_value(linear_kind_id) as kind_id,
            min(value) filter (kind_id = linear_kind_id) / min(value) filter (kv_len >= 8 * "window") as ratio
        from current_rows
        join (
            select config_id, last_version_id, kind_id as linear_kind_id from described
            where family = 'attention_prefill' and not is_windowed and long_growth < 0.7
        ) using (config_id, last_version_id)
        join workloads using (workload_id)
        group by
            config_id, last_version_id, linear_kind_id, input_dtype, dtype, batch, q_len, kv_len, heads, kv_heads, qk_dim,
            mask, pass
    )
    where ratio is not null
    group by all
),

admitted as (
    select config_id, last_version_id, kind_id, min(admission) as admission
    from described join admitted_faults as faults using (source, library, operation)
    where contains(described.gpu, coalesce(faults.gpu, ''))
        and described.is_windowed = coalesce(faults.is_windowed, described.is_windowed)
        and version_key(version) >= version_key(coalesce(from_version, '0'))
        and version_key(version) < version_key(fixed_version)
    group by all
)

select
    group_id, config_id, last_version_id, kind_id, is_windowed, timings, impossible, spikes, worst, admission,
    busy, busy_growth, twins, twin_ratio,
    too_fast >= 0.005 * timings and (too_fast >= 20 or (too_fast >= 4 and largest_too_fast = largest)) as beats_peak,
    case
        when admission is not null then 'ADMITTED_FAULT'
        when beats_peak then 'BEATS_PEAK'
        when busy >= 3 and busy_growth < 0.1 then 'FLAT_TIME'
        when twins >= 3 and twin_ratio < 1.25 then 'AS_FAST_AS_WINDOWED'
    end as reason
from described
left join too_fast using (config_id, last_version_id, kind_id)
left join spiked using (config_id, last_version_id, kind_id)
left join twins using (config_id, last_version_id, kind_id)
left join admitted using (config_id, last_version_id, kind_id)
where reason is not null or impossible is not null or spikes is not null
