-- Attention in inference. The files omit the mask: language models are causal, and the video model is not.
-- fills: timings
-- rejects: Failed and skipped benchmarks, and rows whose fields are missing or unreadable.
-- incremental: versions
select
    record_id, rejection, 'attention_inference' as operation,
    concat(
        case when kind = 'mla_absorbed' then 'mla' else 'attention' end,
        case when phase = 'generation' then '_decode' else '_prefill' end
    ) as family,
    cudnn_dtype(data_type) as dtype, cudnn_dtype(kv_cache_dtype) as weight_dtype,
    {
        'batch': batch_size, 'q_len': q_tokens, 'kv_len': kv_len, 'heads': num_q_heads, 'kv_heads': num_kv_heads,
        'qk_dim': head_dim_qk, 'v_dim': head_dim_vo, 'window': nullif(as_count(sliding_window_size), 0),
        'latent_dim': case when kind = 'mla_absorbed' then head_dim_vo end,
        'rope_dim': case when kind = 'mla_absorbed' then head_dim_qk - head_dim_vo end,
        'mask': case when contains(concat(config_name, input), 'auto_regressive_dit') then 'none' else 'causal' end,
        'page_size': case when kv_layout is distinct from 'dense' then as_count(page_size) end,
        'min_fill': case when kv_min_fill < 1 then kv_min_fill end, 'pass': 'forward'
    } as axes,
    gpu_name as gpu, time_ms as value, as_count(num_iterations) as sample_count,
    library, version, implementation, caveat, 'torch_profiler_cold_cache' as timer, 'median' as statistic, 'ms' as unit,
    observed_at, labels
from with_backend('raw_inference')
