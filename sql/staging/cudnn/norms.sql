-- Norms, a timing for each pass. `epsilon` is left out, since three decimals always make it 0.
-- fills: timings
-- rejects: Failed and skipped benchmarks, and rows whose fields are missing or unreadable.
-- incremental: versions
select
    record_id, coalesce(rejection, if_malformed('profile_pass', profile_pass, pass)) as rejection,
    norm_type as operation, 'norm' as family, cudnn_dtype(data_type) as dtype,
    {'kind': norm_type, 'rows': n, 'hidden': c, 'residual': false, 'bias': nullif(has_bias, false), 'pass': pass} as axes,
    gpu_name as gpu, time_of(pass, profile_pass, time_ms, fwd_time_ms, bwd_time_ms) as value,
    -- Times have three decimals.
    0.0005 as margin, as_count(num_iterations) as sample_count,
    library, version, implementation, caveat, 'torch_profiler_cold_cache' as timer, 'median' as statistic, 'ms' as unit,
    observed_at, labels
from (select *, unnest(passes_of(profile_pass)) as pass from with_backend('raw_norm'))
