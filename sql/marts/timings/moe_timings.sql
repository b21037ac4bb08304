-- The rows of `timings` for mixtures of experts, in one GPU's sizes.
-- grain: timing_key
-- materialize: view
-- snapshot: skip
select * exclude (
    batch, groups, m, n, k, layout, bias, includes_quantisation, q_len, kv_len, total_q, total_kv, heads, kv_heads,
    qk_dim, v_dim, latent_dim, rope_dim, mask, "window", page_size, kind, "rows", residual, gpus, bytes
)
from timings
where family = 'moe'
