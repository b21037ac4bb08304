-- A cohort for each case under each method, and another for its rows without a value.
select
    case_id, method_id, has_value, workload_digest,
    cohort_key_of(cohort_prefix_of(
        correctness_key_of('{"spec": {"correctness": {"comparator": "none"}}}'), environment_digest,
        case when has_value then concat_ws(':', metric, 'median', unit) end, operation_digest, protocol_digest
    ), workload_digest) as comparison_key
from (select distinct case_id, mode, measure, unit, gpu, median is not null as has_value from benchmarks)
join workloads using (case_id)
join methods using (mode, measure, unit, gpu)
