-- Mixtures of experts. The upstream's sizes are the whole layer's and its time one rank's, so the sizes are divided.
-- fills: timings
-- rejects: Copied tables, rows without a time above 0, and rows whose fields are missing or unreadable.
-- incremental: files
select
    record_id,
    coalesce(rejection, case
        when least(moe_tp_size, moe_ep_size) < 1 then rejected('MALFORMED_FIELD', 'it is split over no rank')
    end) as rejection,
    'moe' as operation,
    input_dtype_of(moe_dtype) as dtype, weight_dtype_of(moe_dtype) as weight_dtype, scaling_of(moe_dtype) as scaling,
    {
        'tokens': num_tokens, 'hidden': hidden_size, 'intermediate': inter_size // nullif(moe_tp_size, 0),
        'experts': num_experts // nullif(moe_ep_size, 0), 'top_k': topk, 'tp': moe_tp_size, 'ep': moe_ep_size,
        'routing': distribution,
        -- Nemotron's experts have no gate in any library, although only TensorRT-LLM's kernel says so.
        'gated': case
            when ends_with(kernel_source, '_nongated')
                or (hidden_size, inter_size, num_experts, topk) = (2688, 1856, 128, 6)
                or (hidden_size in (1024, 4096) and (inter_size, num_experts, topk) = (2688, 512, 22))
                or (hidden_size in (2048, 8192) and (inter_size, num_experts, topk) = (5120, 512, 22))
            then false
        end
    } as axes,
    kernel_of(kernel_source, moe_dtype) as implementation, file_caveat as caveat,
    timer_of(gpu, not used_cuda_graph) as timer,
    gpu, library, library_version as version, 'mean' as statistic, 'ms' as unit, latency as value, sample_count,
    collected_at as observed_at, labels
from with_file('raw_moe', 'files')
