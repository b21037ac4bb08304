-- The rows of `timings` for attention and latent attention, in prefill and decode.
-- grain: timing_key
-- materialize: view
-- snapshot: skip
select * exclude (
    groups, m, n, k, layout, bias, includes_quantisation, tokens, hidden, intermediate, experts, top_k, routing, tp, ep,
    kind, "rows", residual, gpus, bytes
)
from timings
where family in ('attention_prefill', 'attention_decode', 'mla_prefill', 'mla_decode')
