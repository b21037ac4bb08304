-- KernelBot's identity, shared by the origins that carry its results. The quoted sentences enter digests.

create temp macro kernelbot_protocol(statistic, notes) as manifest_of('BenchmarkProtocol', {
    'harness': {'name': 'reference-kernels eval.py', 'repository': 'https://github.com/gpu-mode/reference-kernels'},
    'correctness': {'reference': 'problem reference implementation', 'comparator': 'kernelbot_eval'},
    'measurement': {'timer': 'wall_clock', 'primaryStatistic': statistic},
    'comparability': {'family': 'gpumode_kernelbot', 'notes': notes}
});

create temp macro kernelbot_environment(vendor, product, architecture, form_factor, devices) as
    manifest_of('ExecutionEnvironment', {
        'hardware': {
            'vendor': vendor, 'product': product, 'architecture': architecture, 'formFactor': form_factor,
            'count': case when devices > 1 then devices end
        },
        'software': '{}'::json
    });

create temp macro kernelbot_support(operation_manifest, product, architecture) as canonical_json(to_json({
    'dtypes': input_dtypes(operation_manifest), 'productsTested': [product], 'hardwareArchitectures': [architecture]
}));

-- Written out in canonical order, because there is one for each of half a million submissions.
create temp macro kernelbot_implementation(
    operation_digest, support_json, submission_id, file_name, sha256, size
) as concat(
    '{"apiVersion":"kernelindex.dev/v1alpha1","kind":"ImplementationRevision","spec":{',
    '"callable":{"language":"python"},"licensing":{},"operation":{"specDigest":"', operation_digest,
    '"},"projectRevision":{"version":"submission-', submission_id, '"},',
    case when sha256 is not null then concat(
        '"source":{"contentDigest":"sha256:', sha256, '","fileName":', json_text(coalesce(file_name, 'submission.py')),
        ',"sizeBytes":', size, '},')
    end,
    '"support":', support_json, '}}'
);

create temp macro uncurated_operation(board) as named_operation('kernelbot', board, 'uncategorized');

-- The runner's label for a reported GPU: MI300 for one, MI300x8 for eight.
create temp macro runner_label(gpu_label, devices) as gpu_label || if(devices > 1, 'x' || devices, '');

-- Takes board, runner and mode, and the tables kernelbot_boards and kernelbot_runners. Gives a cohort for each
-- combination, in which a run is one score over the board's whole suite.
create temp macro kernelbot_suite_cohorts(rows, boards, runners) as table
    with _configs as (
        select
            'kernelbot' as source,
            board,
            runner,
            mode,
            _boards.operation_manifest is not null as is_curated,
            coalesce(_boards.operation, board) as operation,
            _boards.description,
            coalesce(_boards.operation_manifest, uncurated_operation(board)) as operation_manifest,
            coalesce(_boards.cases, []) as cases,
            coalesce(_boards.statistic, 'unspecified') as statistic,
            if(_boards.statistic = 'geomean', 'geomean', 'unspecified') as manifest_statistic,
            coalesce(_runners.vendor, 'unknown') as vendor,
            coalesce(_runners.product, runner) as product,
            coalesce(_runners.architecture, 'unknown') as architecture,
            _runners.devices
        from (select distinct board, runner, mode from query_table(rows))
        left join query_table(boards) as _boards using (board)
        left join query_table(runners) as _runners using (runner)
    ),
    _manifests as (
        select
            *,
            digest_of(operation_manifest) as operation_digest,
            manifest_of('WorkloadSuite', {
                'operationSpecDigest': digest_of(operation_manifest),
                'cases': cases,
                'aggregation': {'metric': 'score', 'statistic': manifest_statistic},
                'correctness': {'comparator': 'kernelbot_eval'}
            }) as workload_manifest,
            kernelbot_protocol(manifest_statistic, if(
                mode = 'leaderboard',
                'Aggregate leaderboard score in seconds over the problem''s published benchmark suite, as computed by '
                || 'the upstream ranked run. Comparable only within one leaderboard problem and runner type.',
                'Unranked score from the mode ' || mode || '.'
            )) as protocol_manifest,
            kernelbot_environment(vendor, product, architecture, 'runner:' || runner, devices) as environment_manifest,
            'score:' || manifest_statistic || ':s' as metric_label,
            kernelbot_support(operation_manifest, product, architecture) as support_json,
            json_text(board) as benchmark_json
        from _configs
    )
    select
        comparison_key, source, operation_digest, workload_digest, workload_manifest, protocol_digest,
        protocol_manifest, environment_digest, environment_manifest, metric, unit, statistic,
        operation_manifest, operation, description, is_curated,
        board, runner, mode, manifest_statistic, support_json, benchmark_json
    from with_cohort('_manifests');

-- Takes attempt_key, board, runner, mode, submission_id, submitted_at, score_seconds, file_name and, null unless code
-- was landed, code_sha256, manifest_sha256 and manifest_size; and those cohorts. Gives runs and their implementations.
create temp macro kernelbot_suite_runs(rows, cohorts) as table
    with _implemented as (
        select
            _rows.*,
            _cohorts.* exclude (source, board, runner, mode),
            kernelbot_implementation(
                operation_digest, support_json, submission_id, file_name, manifest_sha256, manifest_size
            ) as implementation_manifest
        from query_table(rows) as _rows join query_table(cohorts) as _cohorts using (board, runner, mode)
    ),
    _digested as (select *, digest_of(implementation_manifest) as implementation_digest from _implemented)
    select
        attempt_key as run_key,
        attempt_key,
        digest_of(compact_run_manifest(
            'passed', iso_time(submitted_at), implementation_digest, workload_digest, protocol_digest,
            environment_digest, '"gpumode-kernelbot"', benchmark_json, submission_id, json_number(score_seconds),
            manifest_statistic, null::double, null::double, null::double, null::double, null::bigint
        )) as run_digest,
        comparison_key,
        'passed' as status,
        score_seconds as value,
        to_milliseconds(submitted_at) as observed_at,
        implementation_digest,
        implementation_manifest,
        operation_digest,
        'submission-' || submission_id as implementation,
        'python' as language,
        file_name,
        code_sha256
    from _digested;
