-- The gated delta rule's decode step.
-- fills: timings
-- rejects: Rows without a time or a GPU, placeholders, and rows whose fields are missing or unreadable.
-- incremental: versions
select
    record_id, rejection, 'gdr_decode' as operation, 'linear_attention' as family, dtype, state_dtype as weight_dtype,
    {
        'variant': 'gdn', 'stage': 'decode', 'batch': b, 'seq_len': sq, 'heads': num_v_heads, 'k_heads': num_k_heads,
        'qk_dim': head_k_dim, 'v_dim': head_v_dim
    } as axes,
    concat('flydsl blocks=', num_blocks_per_v_dim, ' warps=', num_warps, ' threads_k=', warp_threads_k) as implementation,
    'Its file states no unit. Microseconds are assumed.' as caveat,
    gpu, chip as gpu_architecture, 'aiter' as library, 'torch_profiler' as timer, 'trimmed_mean' as statistic,
    'us' as unit, time_us as value
from with_gpu('raw_decode')
