-- The datasets and latency bounds of serving runs.
-- grain: workload_digest
-- snapshot: follows fact_serving_runs
-- workload_digest: Digest of the serving workload.
-- dataset: The prompts.
-- is_streaming: Whether requests arrive over time.
-- ttft_ms: The bound on the 99th percentile of the time to the first token, in milliseconds.
-- tpot_ms: The bound on the 99th percentile of the time per output token, in milliseconds.
select
    workload_digest,
    manifest ->> '$.spec.dataset.name' as dataset,
    as_flag(manifest ->> '$.spec.streaming') as is_streaming,
    as_number(
        list_filter(elements(manifest -> '$.spec.slo'), lambda slo: (slo ->> 'metric') = 'ttft_ms')[1] ->> 'value'
    ) as ttft_ms,
    as_number(
        list_filter(elements(manifest -> '$.spec.slo'), lambda slo: (slo ->> 'metric') = 'tpot_ms')[1] ->> 'value'
    ) as tpot_ms,
    manifest
from (
    select distinct spec ->> 'workloadDigest' as workload_digest, workload_manifest::json as manifest from serving_specs
)
