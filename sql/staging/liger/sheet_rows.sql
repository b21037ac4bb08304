-- Every CSV row in every version. Upstream overwrites rows, so a row with a new time is a new run.
with cells as (
    select record_id, version_id, last_version_id, record, record -> 'cells' as cells from raw_records
),

typed as (
    select
        record_id, version_id, last_version_id,
        as_name(cells ->> 'kernel_name') as operation,
        as_name(cells ->> 'kernel_provider') as author,
        lower(as_name(cells ->> 'kernel_operation_mode')) as mode,
        lower(cells ->> 'metric_name') as metric_name,
        map {'ns': 1, 'us': 1e3, 'ms': 1e6, 's': 1e9}[lower(cells ->> 'metric_unit')] as ns_per_unit,
        -- Any metric may be a time or a size, of which less is better. The memory rows say MB and mean MiB.
        case
            when snake_case(metric_name) = '' or metric_name is null then null
            when ns_per_unit is not null and metric_name <> 'memory' then 'ns'
            when lower(cells ->> 'metric_unit') in ('mb', 'mib') and metric_name <> 'speed' then 'MiB'
        end as unit_called,
        as_name(cells ->> 'x_name') as x_name,
        as_name(cells ->> 'x_value') as x_value,
        try_cast(coalesce(as_name(cells ->> 'extra_benchmark_config_str'), '{}') as json) as config,
        as_name(cells ->> 'gpu_name') as gpu,
        as_name(cells ->> 'liger_version') as version,
        as_time(record ->> 'time') as submitted_at,
        as_amount(cells ->> 'y_value_50') as median,
        as_amount(cells ->> 'y_value_20') as p20,
        as_amount(cells ->> 'y_value_80') as p80,
        coalesce(
            case when (record ->> 'problem') is not null then rejected('MALFORMED_ROW', record ->> 'problem') end,
            if_missing('kernel_name', operation, true),
            if_missing('kernel_provider', author, true),
            if_missing('kernel_operation_mode', mode, true),
            if_missing(
                'the metric and its unit', concat_ws(' in ', metric_name, cells ->> 'metric_unit'), unit_called
            ),
            if_missing('x_name', x_name, true),
            if_missing('x_value', x_value, true),
            if_missing('gpu_name', gpu, true),
            if_missing('liger_version', version, true),
            if_missing('timestamp', as_name(cells ->> 'timestamp'), submitted_at),
            if_malformed(
                'extra_benchmark_config_str', cells ->> 'extra_benchmark_config_str', nullif(is_object(config), false)
            ),
            if_malformed('y_value_50', unless_nan(cells ->> 'y_value_50'), median),
            if_malformed('y_value_20', unless_nan(cells ->> 'y_value_20'), p20),
            if_malformed('y_value_80', unless_nan(cells ->> 'y_value_80'), p80)
        ) as rejection
    from cells
),

keyed as (
    select *, 'liger:' || left(sha256(canonical_json(json_array(
        operation, author, mode, metric_name, x_name, x_value, config, gpu, version, iso_time(submitted_at)
    ))), 24) as row_key
    from typed
)

from with_repeats_rejected('keyed')
