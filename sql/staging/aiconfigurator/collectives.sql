-- Collectives. `message_size` counts elements. NCCL's rows name TensorRT-LLM, which only ran the test.
-- fills: timings
-- rejects: Copied tables, rows without a time above 0, and rows whose fields are missing or unreadable.
-- incremental: files
with typed as (
    select
        *, table_name <> 'custom_allreduce' as is_own_library,
        input_dtype_of(coalesce(wire_dtype, nccl_dtype, allreduce_dtype)) as element,
        case op_name when 'alltoall' then 'all_to_all' else op_name end as kind
    from with_file('raw_collective', 'files')
)

select
    record_id, coalesce(rejection, if_missing('its dtype', element, dtype_bits(dtype_name(element)))) as rejection,
    kind as operation, 'collective' as family, element as dtype,
    {'kind': kind, 'gpus': num_gpus, 'bytes': try(message_size * dtype_bits(dtype_name(element)) // 8)} as axes,
    gpu, num_gpus as gpu_count,
    case when is_own_library then table_name else library end as library, library_version as version,
    concat_ws(' ', kernel_source, nullif(implementation, library)) as implementation, file_caveat as caveat,
    case
        when kernel_source in ('NCCL', 'oneCCL') then lower(kernel_source) || '_tests'
        when is_own_library then 'unspecified'
        else timer_of(gpu, ends_with(backend, '_eager') or not used_cuda_graph)
    end as timer,
    'mean' as statistic, 'ms' as unit, latency as value, sample_count, collected_at as observed_at, labels
from typed
