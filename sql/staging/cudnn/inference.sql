-- Attention in inference. The files omit the mask, so it is taken from the work that their own throughput implies.
-- Where that does not tell, language models are causal, and the video and vision models are not.
-- fills: timings
-- rejects: Failed and skipped benchmarks, and rows whose fields are missing or unreadable.
-- incremental: versions
with counted as (
    select
        *, nullif(as_count(sliding_window_size), 0) as "window",
        scored_pairs(q_tokens, kv_len, 'none', "window") as unmasked_pairs,
        scored_pairs(q_tokens, kv_len, 'causal', "window") as causal_pairs,
        try(as_amount(tflops) * time_ms * 1e9 / (2 * batch_size * num_q_heads * (head_dim_qk + head_dim_vo))) as stated_pairs,
        -- Both figures are rounded, so the masks must differ by more than that.
        case when unmasked_pairs > 1.005 * causal_pairs and coalesce(kv_min_fill, 1) = 1
            then (unmasked_pairs - causal_pairs) / 4
        end as tolerance
    from with_backend('raw_inference')
)

select
    record_id, rejection, 'attention_inference' as operation,
    concat(
        case when kind = 'mla_absorbed' then 'mla' else 'attention' end,
        case when phase = 'generation' then '_decode' else '_prefill' end
    ) as family,
    -- With an fp8 cache the query is fp8 too, whatever data_type says.
    cudnn_dtype(case when starts_with(kv_cache_dtype, 'fp8') then kv_cache_dtype else data_type end) as dtype,
    cudnn_dtype(kv_cache_dtype) as weight_dtype,
    {
        'batch': batch_size, 'q_len': q_tokens, 'kv_len': kv_len, 'heads': num_q_heads, 'kv_heads': num_kv_heads,
        'qk_dim': head_dim_qk, 'v_dim': head_dim_vo, 'window': "window",
        'latent_dim': case when kind = 'mla_absorbed' then head_dim_vo end,
        'rope_dim': case when kind = 'mla_absorbed' then head_dim_qk - head_dim_vo end,
        'mask': case
            when abs(stated_pairs - unmasked_pairs) < tolerance then 'none'
            when abs(stated_pairs - causal_pairs) < tolerance then 'causal'
            when regexp_matches(concat(config_name, input), 'auto_regressive_dit|qwen3vl_vit') then 'none'
            else 'causal'
        end,
        -- A contiguous cache has a page_size too, and files from before kv_layout have no other kind.
        'page_size': case when kv_layout <> 'dense' then as_count(page_size) end,
        'min_fill': case when kv_min_fill < 1 then kv_min_fill end, 'pass': 'forward'
    } as axes,
    gpu_name as gpu, time_ms as value, as_count(num_iterations) as sample_count,
    library, version, implementation, caveat, 'torch_profiler_cold_cache' as timer, 'median' as statistic, 'ms' as unit,
    observed_at, labels
from counted
