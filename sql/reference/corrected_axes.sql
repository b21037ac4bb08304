-- Axes that release 0.3.0 read wrongly, so that the keys which it gave those timings can still be worked out.
-- axes_now: What such a workload has today.
-- axes_before: The JSON merge patch that gives what it had.
from (values
    ('aiconfigurator', 'moe', '{"gated": false}', '{"gated": null}'),
    ('aiconfigurator', 'mla_prefill', '{"absorbed": true}', '{"absorbed": null, "qk_dim": null, "v_dim": null}'),
    ('aiconfigurator', 'attention_prefill', '{"qk_dim": 192, "v_dim": 128}', '{"v_dim": 192}'),
    ('aiconfigurator', 'attention_decode', '{"qk_dim": 192, "v_dim": 128}', '{"v_dim": 192}'),
    ('aiconfigurator', 'attention_prefill', '{"mask": "chunked"}', '{"mask": "causal"}'),
    ('aiconfigurator', 'attention_decode', '{"mask": "chunked"}', '{"mask": "causal"}')
) as corrections(source, family, axes_now, axes_before)
