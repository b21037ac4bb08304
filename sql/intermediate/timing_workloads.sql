-- Each workload of the timings, with typed axes and the work that they imply.
-- materialize: internal
-- grain: workload_id
-- partition: operation_digest by timing_workload_versions
with workloads as (
    select * exclude (origin, precedence), coalesce(weight_dtype, input_dtype) as dtype
    from staged_timing_workloads
    where is_changed(operation_digest)
)

from with_work('workloads')
