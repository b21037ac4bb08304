-- Each run on a single case, with the columns of timing_details that it has.
-- materialize: internal view
select
    runs.run_key, runs.source, runs.workload_digest, runs.environment_digest, runs.protocol_digest,
    runs.implementation_digest, runs.comparison_key, cohorts.operation_digest, operation, cohorts.gpu, gpu_count,
    -- A source may tell the pass as the mode of the evaluation.
    cases.* exclude (workload_digest) replace (
        coalesce(pass, mode_pass) as pass,
        case when mode_pass is null then axes else json_merge_patch(axes, json_object('pass', mode_pass))::varchar end as axes,
        case when coalesce(mode_pass, 'forward') = 'forward' then flops end as flops,
        case when coalesce(mode_pass, 'forward') = 'forward' then traffic end as traffic
    ),
    library, version, implementation, author, timer, metric, statistic, value, unit, margin, sample_count, runs.status,
    observed_at, ranks.is_eligible, ranks.ineligible_reason, rank, cohort_size, false as is_spike,
    implementations.code_sha256,
    runs.load_id, runs.first_seen_at, withdrawn_at, is_private
from fact_runs as runs
join build.single_cases as cases on cases.workload_digest = runs.workload_digest
join dim_cohorts as cohorts on cohorts.comparison_key = runs.comparison_key
join dim_environments as environments on environments.environment_digest = runs.environment_digest
join run_ranks as ranks on ranks.run_key = runs.run_key
join (
    select *, case when mode in ('forward', 'backward', 'full') then mode end as mode_pass from fact_attempts
) as attempts on attempts.attempt_key = runs.attempt_key
join dim_implementations as implementations on implementations.implementation_digest = runs.implementation_digest
