-- A run for each trace. There may be many, so manifests are written out in canonical order.
-- fills: runs
-- joins: as written
select
    row_key as run_key, row_key as attempt_key, comparison_key, implementation_digest, status, is_skipped, speedup,
    max_absolute_error, max_relative_error,
    latency_ns as value,
    ns_from_ms(reference_ms) as reference_latency_ns,
    to_milliseconds(submitted_at) as observed_at,
    if(code_sha256 is not null and log_digest is not null, 'reproducible', 'reported') as evidence,
    concat(
        '{"apiVersion":"kernelindex.dev/v1alpha1","kind":"BenchmarkRun","spec":{',
        case when has_correctness then concat(
            '"correctness":{"comparator":"sol_execbench_eval"',
            ',"maximumAbsoluteError":' || json_number(max_absolute_error),
            ',"maximumRelativeError":' || json_number(max_relative_error), '},'
        ) end,
        '"environmentDigest":"', environment_digest, '",',
        '"evidence":{"logs":{"digest":"' || log_digest || '"}},',
        '"implementationDigest":"', implementation_digest, '","observedAt":"', iso_time(submitted_at),
        '","protocolDigest":"', protocol_digest, '","sourceNative":{"benchmark":', json_text(operation), ',',
        case when is_timed then concat(
            '"metrics":{"latency_ms":', json_number(latency_ms),
            ',"reference_latency_ms":' || json_number(reference_ms), ',"speedup_factor":' || json_number(speedup), '},'
        ) end,
        '"source":"flashinfer-bench"},"status":"', status, '",',
        '"timing":{"latencyNs":{"mean":' || json_number(latency_ns) || '},"primaryStatistic":"mean"},',
        '"workloadDigest":"', workload_digest, '"}}'
    ) as run_manifest,
    digest_of(run_manifest) as run_digest
from (select *, latency_ns is not null as is_timed from traces)
join cohorts using (trace_upstream_id, case_id, machine_id, is_timed)
join implementations using (trace_upstream_id, operation, implementation)
