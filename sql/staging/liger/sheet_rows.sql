-- Every CSV row in every version. Upstream overwrites rows, so a row with a new time is a new run.
-- rejects: a row that is malformed or repeated
with typed as (
    select
        record_id, version_id, last_version_id,
        kernel_name as operation,
        kernel_provider as author,
        lower(kernel_operation_mode) as mode,
        lower(cells.metric_name) as measure,
        case lower(metric_unit) when 'ns' then 1 when 'us' then 1e3 when 'ms' then 1e6 when 's' then 1e9 end as scale,
        -- Any metric may be a time or a size, of which less is better. The memory rows say MB and mean MiB.
        case
            when not coalesce(regexp_matches(measure, '[a-z0-9]'), false) then null
            when scale is not null and measure <> 'memory' then 'ns'
            when lower(metric_unit) in ('mb', 'mib') and measure <> 'speed' then 'MiB'
        end as unit,
        x_name, x_value, config,
        gpu_name as gpu,
        liger_version as version,
        as_time(iso_timestamp) as submitted_at,
        as_amount(y_value_50) as median,
        as_amount(y_value_20) as p20,
        as_amount(y_value_80) as p80,
        coalesce(
            cells.rejection,
            if_missing('kernel_name', operation, true),
            if_missing('kernel_provider', author, true),
            if_missing('kernel_operation_mode', mode, true),
            if_missing('the metric and its unit', concat_ws(' in ', measure, metric_unit), unit),
            if_missing('x_name', x_name, true),
            if_missing('x_value', x_value, true),
            if_missing('gpu_name', gpu, true),
            if_missing('liger_version', version, true),
            if_missing('timestamp', cells.timestamp, submitted_at),
            if_malformed('extra_benchmark_config_str', extra_benchmark_config_str, nullif(configs.is_object, false)),
            if_malformed('y_value_50', unless_nan(y_value_50), median),
            if_malformed('y_value_20', unless_nan(y_value_20), p20),
            if_malformed('y_value_80', unless_nan(y_value_80), p80)
        ) as rejection
    from with_last_version('raw_sheet') as cells
    join configs on configs.text = coalesce(extra_benchmark_config_str, '{}')
),

-- The key hashes one canonical array, which is put together here around the config.
keyed as materialized (
    select *, 'liger:' || left(sha256(lower_escapes(concat_ws(',',
        (json_array(operation, author, mode, measure, x_name, x_value)::varchar)[:-2], coalesce(config, 'null'),
        (json_array(gpu, version, iso_time(submitted_at))::varchar)[2:]
    ))), 24) as row_key
    from typed
)

from with_repeats_rejected('keyed')
