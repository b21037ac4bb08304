-- A cohort for each case on each machine, and another for its traces without a time.
-- fills: cohorts
-- keeps: trace_upstream_id, case_id, machine_id, is_timed
select
    'flashinfer' as source, operation_digest, workload_digest, workload_manifest, protocol_digest, protocol_manifest,
    environment_digest, environment_manifest,
    cohort_key_of(cohort_prefix_of(
        correctness_key_of('{"spec": {"correctness": {"comparator": "sol_execbench_eval"}}}'), environment_digest,
        case when is_timed then 'latency:mean:ns' end, operation_digest, protocol_digest
    ), workload_digest) as comparison_key,
    case when is_timed then 'latency' end as metric,
    case when is_timed then 'ns' end as unit,
    case when is_timed then 'mean' end as statistic,
    trace_upstream_id, case_id, machine_id, is_timed
from (select distinct trace_upstream_id, case_id, machine_id, latency_ns is not null as is_timed from traces)
join workloads using (trace_upstream_id, case_id)
join machines using (machine_id)
