-- Rows of `timings` with the columns of compared_sets, compared_times and compared_shapes. A warehouse takes its
-- contests' runs from here, and a snapshot all of its rows.
-- materialize: internal macro
-- parameters: only_runs
select
    (hash(environment_digest, protocol_digest, operation, library, version, input_dtype, dtype, scaling) >> 2)::bigint
        as config_id,
    0 as kind_id, ('0x' || substr(workload_digest, 8, 15))::bigint as workload_id, latency_ns as value,
    family, operation, gpu, gpu_count, library, version, timer, dtype, input_dtype, scaling, 1::double as ns_per_unit,
    environment_digest, protocol_digest, caveat, axes::varchar as axes
from timings
where (run_key is not null or not only_runs) and library is not null and latency_ns > 0
    and is_comparable(is_eligible, is_spike, is_latest, beats_peak)
