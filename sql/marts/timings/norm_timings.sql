-- The rows of `timings` for RMS and layer norms.
-- grain: timing_key
-- materialize: view
-- snapshot: skip
select * exclude (
    batch, groups, m, n, k, layout, includes_quantisation, q_len, kv_len, total_q, total_kv, heads, kv_heads, qk_dim,
    v_dim, latent_dim, rope_dim, mask, "window", page_size, tokens, intermediate, experts, top_k, routing, tp, ep, gpus,
    bytes
)
from timings
where family = 'norm'
