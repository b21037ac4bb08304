-- The rows of `timings` for dense GEMMs, of [m, k] by the transpose of [n, k].
-- grain: timing_key
-- materialize: view
-- snapshot: skip
select * exclude (
    groups, q_len, kv_len, total_q, total_kv, heads, kv_heads, qk_dim, v_dim, latent_dim, rope_dim, mask, "window",
    page_size, pass, tokens, hidden, intermediate, experts, top_k, routing, tp, ep, kind, "rows", residual, gpus, bytes
)
from timings
where family = 'gemm'
