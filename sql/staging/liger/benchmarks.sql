-- Each row once, with its quantiles in nanoseconds or MiB.
select
    md5_number(json_array(operation, config, x_name, x_value)::varchar) as case_id,
    row_key, operation, author, mode, measure, unit, x_name, x_value, config, gpu, version, submitted_at,
    if(unit = 'ns', round(median * scale), median) as median,
    if(unit = 'ns', round(p20 * scale), p20) as p20,
    if(unit = 'ns', round(p80 * scale), p80) as p80,
    load_id, first_seen_at, last_seen_at, withdrawn_at, is_private
from latest_rows('sheet_rows')
