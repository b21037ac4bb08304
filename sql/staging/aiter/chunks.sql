-- One stage of the gated delta rule's prefill: the states of its chunks.
-- fills: timings
-- rejects: Rows without a time or a GPU, placeholders, and rows whose fields are missing or unreadable.
-- incremental: versions
select
    record_id, rejection, 'chunk_gdn_h' as operation, 'linear_attention' as family, dtype,
    {
        'variant': 'gdn', 'stage': 'chunk_h', 'batch': n, 'total_tokens': t_flat,
        'seq_len': case when n = 1 then t_flat end, 'heads': h, 'k_heads': hg, 'qk_dim': k, 'v_dim': v, 'chunk_size': bt,
        'total_chunks': total_chunks, 'max_seq_chunks': max_seq_chunks, 'is_varlen': is_varlen, 'use_h0': use_h0,
        'store_fs': store_fs, 'snapshot_bf16': snapshot_bf16, 'state_bf16': state_bf16, 'use_g': use_g,
        'use_gk': use_gk, 'save_vn': save_vn, 'wu_contig': wu_contig
    } as axes,
    concat(case when duration is null then 'chunk_gdn_h_opt' else 'flydsl' end, ' BV=', bv) as implementation,
    gpu, chip as gpu_architecture, 'aiter' as library, 'torch_profiler' as timer, 'trimmed_mean' as statistic,
    'us' as unit, time_us as value
from with_gpu('raw_chunk')
