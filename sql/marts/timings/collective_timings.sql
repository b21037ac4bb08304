-- The rows of `timings` for collectives. gb_per_s is their bus bandwidth.
-- grain: timing_key
-- materialize: view
-- snapshot: skip
select * exclude (
    batch, groups, m, n, k, layout, bias, includes_quantisation, q_len, kv_len, total_q, total_kv, heads, kv_heads,
    qk_dim, v_dim, latent_dim, rope_dim, mask, "window", page_size, pass, tokens, hidden, intermediate, experts, top_k,
    routing, tp, ep, "rows", residual
)
from timings
where family = 'collective'
