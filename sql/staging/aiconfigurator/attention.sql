-- Attention. `isl` counts new tokens and `step` cached ones. An encoder's is unmasked.
-- fills: timings
-- rejects: Copied tables, rows without a time above 0, and rows whose fields are missing or unreadable.
-- incremental: files
select
    record_id, rejection, table_name as operation,
    case when table_name = 'generation_attention' then 'attention_decode' else 'attention_prefill' end as family,
    input_dtype_of(attn_dtype) as dtype, input_dtype_of(kv_cache_dtype) as weight_dtype,
    {
        'batch': batch_size, 'q_len': isl, 'kv_len': try(isl + coalesce(step, 0)), 'heads': num_heads,
        'kv_heads': coalesce(num_key_value_heads, num_heads), 'qk_dim': head_dim, 'v_dim': head_dim,
        'mask': case when table_name = 'encoder_attention' then 'none' else 'causal' end,
        'window': nullif(window_size, 0), 'beam_width': nullif(beam_width, 1), 'pass': 'forward'
    } as axes,
    kernel_source as implementation, file_caveat as caveat, timer_of(gpu, not used_cuda_graph) as timer,
    gpu, library, library_version as version, 'mean' as statistic, 'ms' as unit, latency as value, sample_count,
    collected_at as observed_at, labels
from with_file('raw_attention', 'files')
