-- A cohort for each distinct spec under each board, mode and hardware. Case lists changed, so axes identify a case and not its index.
-- fills: cohorts, operations
-- keeps: config, spec, support_json
with specs as (
    select distinct config, spec from cases join case_configs using (record_id) where problem is null
),

configs as (select distinct config, board, mode, gpu, devices from case_configs),

parsed as (
    select
        *,
        merged(list_transform(
            list_filter(string_split(spec, ';'), lambda pair: trim(pair) <> ''),
            lambda pair: json_object(lower(trim(split_part(pair, ':', 1))), coalesce(
                to_json(as_integer(trim(regexp_extract(pair, ':(.*)', 1)))),
                to_json(trim(regexp_extract(pair, ':(.*)', 1)))
            ))
        )) as axes,
        operation_manifest::json -> 'spec' as curated
    from specs join with_known_gpu('configs', 'known_gpus') using (config) left join kernelbot_boards using (board)
),

valued as (
    select *, as_map(with_constants(axes, curated -> 'axes')) as axis_values, as_map(curated -> 'axes') as declared
    from parsed
),

resolved as (
    select *, list_transform(elements(curated -> 'inputs'), lambda input: {
        'name': input ->> 'name',
        'dtype': input ->> '$.tensor.dtype',
        'shape': list_transform(input ->> '$.tensor.shape[*]', lambda size: dimension_size(size, axis_values, declared))
    }) as tensors
    from valued
),

fitted as (
    select *, coalesce(
        list_sort(json_keys(axes)) = list_sort(variables)
        and list_bool_and(
            list_transform(json_extract(axes, '$.*'), lambda size: json_type(size) in ('BIGINT', 'UBIGINT'))
        )
        and list_bool_and(list_transform(tensors, lambda tensor: list_count(tensor.shape) = len(tensor.shape))),
        false
    ) as is_curated
    from resolved
),

operations as (
    select
        config, spec, mode, gpu, devices, axes, tensors, is_curated,
        if(is_curated, operation, board) as operation,
        case when is_curated then description end as description,
        if(is_curated, operation_manifest, uncurated_operation(board)) as operation_manifest,
        coalesce(known.architecture, 'unknown') as architecture
    from fitted
),

manifests as (
    select
        *,
        'kernelbot' as source,
        digest_of(operation_manifest) as operation_digest,
        manifest_of('WorkloadCase', {
            'operationSpecDigest': digest_of(operation_manifest),
            'axes': axes,
            'tensors': merged(case when is_curated then list_transform(tensors, lambda tensor:
                json_object(tensor.name, {'dtype': tensor.dtype, 'shape': tensor.shape})) end),
            'correctness': {'comparator': 'kernelbot_eval'}
        }) as workload_manifest,
        -- Any mode but the ranked one gets a protocol of its own, so that its timings never meet ranked runs.
        kernelbot_protocol('mean', if(
            mode = 'leaderboard',
            'Per-case wall-clock statistics as published in the KernelBot dataset. Comparable only within one '
            || 'leaderboard problem and GPU type; runner software versions ride each run''s labels.',
            'Unranked timings from the mode ' || mode || '.'
        )) as protocol_manifest,
        kernelbot_environment(
            coalesce(gpu_vendor(gpu), 'unknown'), gpu, architecture, null, devices
        ) as environment_manifest,
        'latency:mean:ns' as metric_label,
        'mean' as statistic,
        kernelbot_support(operation_manifest, gpu, architecture) as support_json
    from operations
)

select
    comparison_key, source, operation_digest, workload_digest, workload_manifest, protocol_digest, protocol_manifest,
    environment_digest, environment_manifest, metric, unit, statistic,
    operation_manifest, operation, description, is_curated, config, spec, support_json
from with_cohort('manifests')
