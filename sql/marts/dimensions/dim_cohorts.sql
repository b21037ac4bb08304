-- Each set of runs that may be compared, described for filtering. The cohorts of timings are not here.
-- grain: comparison_key
select
    comparison_key, source, operation_digest, workload_digest, environment_digest, protocol_digest,
    operation, family, is_curated, summary as workload, contest_workloads.dtypes, gpu, gpu_architecture,
    nullif(metric, '') as metric, nullif(statistic, '') as statistic, nullif(unit, '') as unit, higher_is_better
from cohort_specs
left join dim_operations using (operation_digest)
join (select workload_digest, summary, dtypes from build.contest_workloads) as contest_workloads using (workload_digest)
join dim_environments using (environment_digest)
left join dim_metrics using (metric, unit)
