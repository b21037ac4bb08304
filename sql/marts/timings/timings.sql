-- Every measurement of a single case, in one vocabulary: the libraries' timings, your own, and the contests' runs.
-- Suites are not here. Rows with equal axes are worth showing together; only those of one cohort are ranked together.
-- grain: timing_key
-- materialize: view
-- snapshot: by family
-- timing_key: Our key for a timing, or the run_key of a run. `kwh show` takes it.
-- run_key: Null unless it is a contest's run.
with details as not materialized (from build.timing_details union all by name from build.run_details),

rated as not materialized (
    select
        details.*, memory_gb_per_s, cache_mib,
        in_ns(value, unit) as latency_ns,
        case when unit = 'TFLOP/s' then value when status = 'passed' then flops / nullif(latency_ns, 0) / 1e3 end as tflops,
        case when unit = 'GB/s' then value when status = 'passed' then traffic / nullif(latency_ns, 0) end as gb_per_s,
        peak_of(input_class, fp32_tflops, fp16_tflops, fp8_tflops, fp4_tflops, int8_tflops) as peak_tflops,
        highest_peak(input_class, weight_class, fp32_tflops, fp16_tflops, fp8_tflops, fp4_tflops, int8_tflops) as most_tflops
    from details join dim_gpus on dim_gpus.gpu = details.gpu
)

select
    coalesce(timing_key, run_key) as timing_key, source, family, operation, gpu, gpu_count, dtype, axes::json as axes,
    library, version, implementation, author, timer, latency_ns, tflops, gb_per_s,
    case when family <> 'collective' then greatest(tflops / peak_tflops, gb_per_s / memory_gb_per_s) end as share_of_peak,
    coalesce(
        family <> 'collective' and times_peak(tflops, gb_per_s, traffic, most_tflops, memory_gb_per_s, cache_mib) > 1
            or ineligible_reason = 'IMPOSSIBLE',
        false
    ) as beats_peak,
    is_eligible, ineligible_reason, rank, cohort_size, caveat, status,
    metric, statistic, value, unit, margin, sample_count, observed_at,
    input_dtype, weight_dtype, output_dtype, scaling,
    batch, groups, m, n, k, layout, bias, includes_quantisation,
    q_len, kv_len, total_q, total_kv, heads, kv_heads, qk_dim, v_dim, latent_dim, rope_dim, mask, "window", page_size, pass,
    tokens, hidden, intermediate, experts, top_k, routing, tp, ep, kind, "rows", residual, gpus, bytes,
    project, "commit", labels, is_private, run_key, code_sha256,
    comparison_key, operation_digest, workload_digest, environment_digest, protocol_digest, implementation_digest,
    load_id, input, position, locator, first_seen_at, withdrawn_at, is_latest, is_spike
from rated
