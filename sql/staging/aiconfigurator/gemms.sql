-- GEMMs. Those on quantised inputs include the quantising.
-- fills: timings
-- rejects: Copied tables, rows without a time above 0, and rows whose fields are missing or unreadable.
-- incremental: files
with block_scaled as (
    select record_id, version_id, latency from raw_gemm where gemm_dtype = 'fp8_block' and m > 0 and latency > 0
)

select
    record_id, rejection, 'gemm' as operation,
    input_dtype_of(gemm_dtype) as dtype, weight_dtype_of(gemm_dtype) as weight_dtype, scaling_of(gemm_dtype) as scaling,
    {
        'batch': 1, 'm': m, 'n': n, 'k': k,
        'includes_quantisation': case when dtype not in ('bf16', 'bfloat16', 'float16', 'half') then true end,
        'static_scale': case when gemm_dtype = 'fp8_static' then true end
    } as axes,
    kernel_of(kernel_source, gemm_dtype) as implementation, file_caveat as caveat,
    -- vLLM's least time is 5 to 21 µs in a graph, and over 55 µs without one.
    timer_of(gpu, coalesce(not used_cuda_graph, library = 'vllm' and gemm_dtype = 'fp8_block' and least_ms > 0.04))
        as timer,
    gpu, library, library_version as version, 'mean' as statistic, 'ms' as unit, latency as value, sample_count,
    collected_at as observed_at, labels
from with_file('raw_gemm', 'files') left join least_times('block_scaled') using (version_id)
