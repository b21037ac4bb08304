-- Linear attention, a timing for each pass. The GPU is only in the folder's name, and the dtype nowhere.
-- fills: timings
-- rejects: Failed and skipped benchmarks, and rows whose fields are missing or unreadable.
-- incremental: versions
with passes as (
    select
        *, unnest(['forward', 'backward']) as pass,
        coalesce(gpu_name, 'NVIDIA ' || nullif(upper(replace(regexp_extract(
            input, '(?i)(?:^|/)([abh]\d00|g[bh]\d00|rtx_?pro_?6000)(?:_[^/]*)?/[^/]*$', 1
        ), '_', ' ')), '')) as gpu
    from with_backend('raw_linear')
)

select
    record_id, coalesce(rejection, case when gpu is null then rejected('UNKNOWN_GPU', 'its folder names no GPU') end)
        as rejection,
    variant as operation, 'linear_attention' as family,
    {
        'variant': variant, 'batch': batch_size, 'seq_len': seqlen, 'heads': num_kv_heads, 'k_heads': num_q_heads,
        'qk_dim': head_dim, 'v_dim': head_dim, 'checkpoint_chunks': nullif(checkpoint_chunks, 0),
        'batch_invariant': nullif(batch_invariant, false), 'pass': pass
    } as axes,
    gpu, case pass when 'forward' then fwd_ms else bwd_ms end as value, as_count(num_iters) as sample_count,
    library, version, implementation, caveat, 'torch_profiler_cold_cache' as timer, 'median' as statistic, 'ms' as unit,
    observed_at, labels
from passes
