-- Latent attention without its projections. Heads are one rank's, so the number of ranks changes no work and is no axis.
-- SGLang's prefill attends in the latent space, unless it calls TensorRT-LLM's kernel.
-- fills: timings
-- rejects: Copied tables, rows without a time above 0, and rows whose fields are missing or unreadable.
-- incremental: files
with typed as (
    select
        *, library = 'sglang' and table_name = 'context_mla' and kernel_source is distinct from 'trtllm_mla' as is_absorbed
    from with_file('raw_mla', 'files')
)

select
    record_id, rejection, table_name as operation,
    case when table_name = 'generation_mla' then 'mla_decode' else 'mla_prefill' end as family,
    input_dtype_of(mla_dtype) as dtype, input_dtype_of(kv_cache_dtype) as weight_dtype,
    {
        'batch': batch_size, 'q_len': isl, 'kv_len': try(isl + step), 'heads': num_heads, 'latent_dim': 512,
        'rope_dim': 64, 'mask': 'causal', 'pass': 'forward',
        'absorbed': case when is_absorbed then true end,
        'qk_dim': case when is_absorbed then 576 end, 'v_dim': case when is_absorbed then 512 end
    } as axes,
    kernel_source as implementation, file_caveat as caveat, timer_of(gpu, not used_cuda_graph) as timer,
    gpu, library, library_version as version, 'mean' as statistic, 'ms' as unit, latency as value, sample_count,
    collected_at as observed_at, {'power_w': labels.power_w, 'tp_size': tp_size} as labels
from typed
