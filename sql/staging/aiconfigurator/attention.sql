-- Attention. `isl` counts new tokens and `step` cached ones. An encoder's is unmasked.
-- fills: timings
-- rejects: Copied tables, rows without a time above 0, and rows whose fields are missing or unreadable.
-- incremental: files
with typed as (
    select
        *,
        table_name <> 'encoder_attention' as has_cache,
        library = 'sglang' and has_cache and window_size = 8192 as is_chunked,
        library = 'vllm' and has_cache and is_before_vllm_0_24(library_version) as omits_cache_write
    from with_file('raw_attention', 'files')
)

select
    record_id, rejection, table_name as operation,
    case when table_name = 'generation_attention' then 'attention_decode' else 'attention_prefill' end as family,
    input_dtype_of(attn_dtype) as dtype, input_dtype_of(kv_cache_dtype) as weight_dtype,
    {
        'batch': batch_size, 'q_len': isl, 'kv_len': try(isl + coalesce(step, 0)), 'heads': num_heads,
        'kv_heads': coalesce(num_key_value_heads, num_heads), 'qk_dim': head_dim,
        'v_dim': case when library = 'sglang' and has_cache and head_dim = 192 then 128 else head_dim end,
        'mask': case when not has_cache then 'none' when is_chunked then 'chunked' else 'causal' end,
        'window': nullif(window_size, 0), 'beam_width': nullif(beam_width, 1), 'pass': 'forward'
    } as axes,
    kernel_source as implementation, timer_of(gpu, not used_cuda_graph) as timer,
    {'collector': case when omits_cache_write then 'without_cache_write' end} as protocol,
    case
        when omits_cache_write then concat_ws(' ',
            'Timed without the write to the KV cache, which vLLM''s tables include from 0.24.0 on.',
            file_caveat)
        when is_chunked and kernel_source in ('trtllm_mha', 'flashinfer', 'triton') then concat_ws(' ',
            'This kernel takes as long as it does without chunks, so it seems to have ignored them.',
            file_caveat)
        else file_caveat
    end as caveat,
    gpu, library, library_version as version, 'mean' as statistic, 'ms' as unit, latency as value, sample_count,
    collected_at as observed_at, labels
from typed
