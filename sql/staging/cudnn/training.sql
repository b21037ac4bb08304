-- Attention in training, a timing for each pass.
-- fills: timings
-- rejects: Failed and skipped benchmarks, and rows whose fields are missing or unreadable.
-- incremental: versions
select
    record_id, coalesce(rejection, if_malformed('profile_pass', profile_pass, pass)) as rejection,
    'attention_training' as operation, 'attention_prefill' as family, cudnn_dtype(data_type) as dtype,
    {
        'batch': batch_size, 'q_len': q_seqlen, 'kv_len': kv_seqlen, 'heads': num_q_heads, 'kv_heads': num_kv_heads,
        'qk_dim': head_dim_qk, 'v_dim': head_dim_vo, 'window': nullif(as_count(sliding_window_size), 0), 'pass': pass,
        -- The two causal masks differ only where the lengths do.
        'mask': case
            when attn_mask = 'no_mask' then 'none'
            when attn_mask = 'bottom_right' or (attn_mask = 'top_left' and q_seqlen = kv_seqlen) then 'causal'
            else attn_mask
        end,
        'deterministic': case when pass = 'backward' and deterministic_bwd then true end,
        'layout': nullif(layout, 'bshd'), 'min_fill': case when thd_min_fill < 1 then thd_min_fill end
    } as axes,
    gpu_name as gpu, time_of(pass, profile_pass, time_ms, fwd_time_ms, bwd_time_ms) as value,
    -- The first five samples are dropped.
    case when num_iterations > 5 then as_count(num_iterations) - 5 end as sample_count,
    library, version, implementation, caveat, 'torch_profiler_cold_cache' as timer, 'median' as statistic, 'ms' as unit,
    observed_at, labels
from (select *, unnest(passes_of(profile_pass)) as pass from with_backend('raw_training'))
