-- Each kernel run, with the truth in ordinary columns where its manifest's labels are wrong.
-- fills: cohorts, runs
-- keeps: board, division, submission_id, natural_key, fields, metrics, load_id, first_seen_at, last_seen_at,
--   withdrawn_at, is_private
with latest as (
    select
        run_lines.*, row_key, load_id, first_seen_at, last_seen_at, is_private,
        coalesce(retracted_seen_at, withdrawn_at) as withdrawn_at,
        environment_manifest::json ->> '$.spec.hardware.product' as gpu,
        as_count(environment_manifest::json ->> '$.spec.hardware.count') as devices,
        spec -> '$.sourceNative.metrics' as metrics,
        if(case_index is null, benchmark, regexp_replace(benchmark, '/\d+$', '')) as board
    from latest_rows('line_rows') join run_lines using (record_id)
)

select
    comparison_key, source, operation_digest, workload_digest, workload_manifest, protocol_digest, protocol_manifest,
    environment_digest, environment_manifest, metric, unit,
    run_digest, run_manifest, implementation_digest, status, value, observed_at, case_index,
    latest.board, submission_id, natural_key, fields, metrics, load_id, first_seen_at, last_seen_at, withdrawn_at,
    is_private,
    row_key as run_key,
    -- The cases of one submission are one attempt; those that were withdrawn are another.
    if(
        case_index is null or submission_id is null,
        row_key,
        concat('kernelbot:', submission_id, '/cases', case when withdrawn_at is not null then '/withdrawn' end)
    ) as attempt_key,
    case source
        when 'sol'
            then concat_ws(' ', replace(gpu, 'NVIDIA ', ''), protocol_manifest::json ->> '$.spec.harness.version')
        when 'kernelbot' then coalesce(runner, runner_label(coalesce(known.runner, gpu), devices))
        else gpu
    end as division,
    case
        when source = 'sol' and metric_label = 'latency:mean:ns' then 'geomean'
        when source = 'kernelbot' and metric_label = 'score:unspecified:s' and rules.statistic = 'last_case'
            then 'last_case'
        else split_part(metric_label, ':', 2)
    end as statistic,
    case
        when as_count(fields ->> 'independentReplicationCount') > 0 then 'replicated'
        when as_flag(fields ->> 'reproducedByKernelindex') then 'verified'
        when as_flag(fields ->> 'sourceAvailable') and as_flag(fields ->> 'hasRawEvidence') then 'reproducible'
        else 'reported'
    end as evidence,
    as_amount(metrics ->> 'mean_ns') as mean_ns,
    as_amount(spec ->> '$.timing.latencyNs.minimum') as min_ns,
    as_amount(spec ->> '$.timing.latencyNs.maximum') as max_ns,
    as_amount(list_filter(elements(spec -> 'measurements'), lambda measurement:
        (measurement ->> 'statistic') = 'std' and (measurement ->> 'unit') = 'ns')[1] ->> 'value') as std_ns,
    as_count(spec ->> '$.timing.samples') as sample_count,
    as_number(metrics ->> 'sol_score') as sol_score,
    nullif(as_number(coalesce(metrics ->> 'avg_speedup', metrics ->> 'speedup_factor')), 0) as speedup,
    as_count(metrics ->> 'fast_1_count') as cases_faster,
    as_count(metrics ->> 'fast_1_total') as cases_total,
    ns_from_ms(nullif(as_amount(metrics ->> 'reference_latency_ms'), 0)) as reference_latency_ns,
    as_number(spec ->> '$.correctness.maximumAbsoluteError') as max_absolute_error,
    as_number(spec ->> '$.correctness.maximumRelativeError') as max_relative_error
from with_known_gpu('latest', 'known_gpus') as latest
left join (select board, statistic from kernelbot_boards) as rules using (board)
