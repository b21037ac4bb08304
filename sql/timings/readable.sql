-- The staged timings as `kwh check` shows them.
select
    operation, timing_settings.family, axes, input_dtype, weight_dtype, scaling, gpu, gpu_count, library, version,
    implementation, timer, metric, statistic, value, unit, status, caveat, observed_at, input, position
from staged.timing_rows
join staged.timing_settings using (setting_id)
join staged.timing_workloads using (workload_id)
join staged.inputs on inputs.version_id = last_version_id
order by input, position
