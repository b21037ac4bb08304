-- The workloads whose axes were corrected, with the digests that release 0.3.0 gave them.
-- materialize: internal
-- partition: operation_digest by timing_workload_versions
with corrected as (
    select
        workload_id, operation_digest, input_dtype, weight_dtype, output_dtype, scaling,
        list_reduce([axes] || list(axes_before), lambda _axes, _patch: json_merge_patch(_axes, _patch)::varchar) as former_axes
    from staged_timing_workloads join corrected_axes using (source, family)
    where is_changed(operation_digest) and json_contains(axes, axes_now)
    group by workload_id, operation_digest, input_dtype, weight_dtype, output_dtype, scaling, axes
)

select
    workload_id, operation_digest,
    digest_of(timing_workload_manifest(
        operation_digest, canonical_json(former_axes), input_dtype, weight_dtype, output_dtype, scaling
    )) as former_digest,
    id_of(former_digest) as former_workload_id
from corrected
