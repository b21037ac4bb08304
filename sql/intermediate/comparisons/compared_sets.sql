-- Each set of times that differ only in their shape.
-- materialize: internal
select distinct
    config_id, kind_id, family, operation, gpu, gpu_count, library, version, timer, dtype, input_dtype, scaling,
    in_ns(1, unit)::double as ns_per_unit, environment_digest, protocol_digest, caveat
from build.timing_counts join build.timing_configs using (config_id)
where eligible > 0 and library is not null and ns_per_unit is not null
union all
select distinct * exclude (workload_id, value, axes) from build.compared_runs
