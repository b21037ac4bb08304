-- A run for each trace. Without its solution's file, the implementation is known by name only.
-- fills: cohorts, implementations, attempts, runs
with latest as (
    select traces.* rename (is_private as is_trace_private), lane as trace_lane
    from latest_rows('trace_rows') as traces join versions on versions.version_id = last_version_id
),

used_definitions as (
    select
        trace_lane, operation, operation_digest, declared_axes, declared_inputs, is_private as is_definition_private
    from nearest_to_each_lane('definitions')
),

used_solutions as (
    select trace_lane, operation, implementation, author, content.*, is_private as is_solution_private
    from nearest_to_each_lane('solutions')
    where is_trace_private or not is_private
),

joined as (
    select
        *,
        lower_keys(workload -> 'axes') as axes,
        as_map(with_constants(lower_keys(workload -> 'axes'), declared_axes)) as axis_values,
        as_map(declared_axes) as declared,
        as_map(merged(list_transform(
            members(workload -> 'inputs'), lambda input: json_object(argument_name(input.key), input.value)
        ))) as described_inputs,
        evaluation -> '$.environment.libs' as libraries,
        -- KernelIndex recognises only these spellings; dim_gpus has the true architecture of the rest.
        map {
            'B200': 'sm_100', 'NVIDIA_B200': 'sm_100', 'GB200': 'sm_100',
            'H200': 'sm_90', 'H100': 'sm_90', 'NVIDIA_H100': 'sm_90', 'A100': 'sm_80'
        }[hardware] as architecture,
        if(architecture is null, replace(hardware, '_', ' '), 'NVIDIA ' || replace(hardware, 'NVIDIA_', '')) as gpu,
        nullif(evaluation ->> 'log', '') as log,
        -- 0 means that it was not measured.
        nullif(as_amount(evaluation ->> '$.performance.reference_latency_ms'), 0) as reference_ms,
        nullif(as_amount(evaluation ->> '$.performance.speedup_factor'), 0) as speedup,
        as_number(evaluation ->> '$.correctness.max_absolute_error') as max_absolute_error,
        as_number(evaluation ->> '$.correctness.max_relative_error') as max_relative_error,
        ns_from_ms(latency_ms) as latency_ns
    from latest
    join used_definitions using (trace_lane, operation)
    left join used_solutions using (trace_lane, operation, implementation)
),

manifests as (
    select
        *,
        manifest_of('WorkloadCase', {
            'operationSpecDigest': operation_digest,
            'axes': axes,
            'tensors': merged(list_transform(declared_inputs, lambda input: json_object(input ->> 'name',
                case when json_exists(input, 'tensor') then {
                    'dtype': input ->> '$.tensor.dtype',
                    'shape': list_transform(input ->> '$.tensor.shape[*]', lambda size:
                        coalesce(to_json(dimension_size(size, axis_values, declared)), to_json(size))),
                    'data': case when described_inputs[input ->> 'name'] is not null then {
                        'generator': if(
                            (described_inputs[input ->> 'name'] ->> 'type') = 'safetensors', 'safetensors', 'random'
                        )
                    } end
                } end
            ))),
            'scalars': nullif(merged(list_transform(declared_inputs, lambda input: json_object(input ->> 'name',
                case
                    when json_exists(input, 'scalar')
                        and json_type(described_inputs[input ->> 'name'], '$.value') in ('DOUBLE', 'BIGINT', 'UBIGINT')
                        then {
                            'dtype': input ->> '$.scalar.dtype',
                            'value': as_number(described_inputs[input ->> 'name'] ->> 'value')
                        }
                end
            ))), '{}'::json),
            'correctness': {'comparator': 'sol_execbench_eval'}
        }) as workload_manifest,
        manifest_of('BenchmarkProtocol', {
            'harness': {'name': 'flashinfer-bench', 'repository': 'https://github.com/flashinfer-ai/flashinfer-bench'},
            'correctness': {'reference': 'definition reference implementation', 'comparator': 'flashinfer_bench_eval'},
            'measurement': {'timer': 'harness_reported', 'primaryStatistic': 'mean'},
            'comparability': {'family': 'flashinfer_bench_trace'}
        }) as protocol_manifest,
        manifest_of('ExecutionEnvironment', {
            'hardware': {
                'vendor': coalesce(gpu_vendor(gpu), if(regexp_matches(gpu, '^G?[ABHLTV]\d'), 'nvidia', 'unknown')),
                'product': gpu,
                'architecture': coalesce(architecture, 'unknown')
            },
            'software': {
                'cudaToolkit': libraries ->> 'cuda',
                'framework': case
                    when (libraries ->> 'torch') is not null then {'name': 'pytorch', 'version': libraries ->> 'torch'}
                end,
                'libraries': case
                    when is_object(libraries)
                        then nullif(json_merge_patch(libraries, '{"cuda": null, "torch": null}'), '{}'::json)
                end
            }
        }) as environment_manifest,
        case when latency_ns is not null then 'latency:mean:ns' end as metric_label,
        -- Unlike KernelIndex's, this covers the name and every file, and no commit.
        manifest_of('ImplementationRevision', {
            'operation': {'specDigest': operation_digest},
            'projectRevision': {'version': implementation},
            'callable': {'language': coalesce(language, 'unknown'), 'path': entry.path, 'symbol': symbol},
            'source': case when len(files) > 0 then {'files': list_transform(files, lambda file:
                {'fileName': file.path, 'contentDigest': 'sha256:' || file.code_sha256, 'sizeBytes': file.size})} end,
            'licensing': {'declared': 'Apache-2.0'}
        }) as implementation_manifest,
        to_milliseconds(submitted_at) as observed_at,
        {
            'timing': mean_timing(latency_ns),
            'correctness': case when is_object(evaluation -> 'correctness') then {
                'comparator': 'sol_execbench_eval',
                'maximumAbsoluteError': max_absolute_error,
                'maximumRelativeError': max_relative_error
            } end,
            'evidence': case when log is not null then {'logs': {'digest': digest_of(log)}} end,
            'sourceNative': {
                'source': 'flashinfer-bench',
                'benchmark': operation,
                'metrics': case when latency_ms is not null then {
                    'latency_ms': latency_ms, 'reference_latency_ms': reference_ms, 'speedup_factor': speedup
                } end
            }
        } as run_spec
    from joined
),

in_cohorts as (from with_cohort('manifests'))

select
    * exclude (language),
    'flashinfer' as source,
    row_key as run_key,
    row_key as attempt_key,
    operation as board,
    gpu as division,
    coalesce('flashinfer:name/' || author, 'flashinfer:solution/' || implementation) as author_key,
    latency_ns as value,
    split_part(metric_label, ':', 2) as statistic,
    ns_from_ms(reference_ms) as reference_latency_ns,
    coalesce(starts_with(log, 'Solution skipped'), false) as is_skipped,
    if(entry is not null and log is not null, 'reproducible', 'reported') as evidence,
    coalesce(language, 'unknown') as language,
    is_trace_private or is_definition_private as is_private,
    -- The dataset's licence does not cover a user's own solution, though its digest is the same wherever it came from.
    max(case when not coalesce(is_solution_private, is_trace_private) then 'Apache-2.0' end)
        over (partition by implementation_digest) as licence,
    entry.path as file_name,
    entry.code_sha256 as code_sha256,
    list_transform(list_filter(files, lambda file: file <> entry), lambda file:
        {'path': file.path, 'code_sha256': file.code_sha256}) as other_files,
    case when len(files) > 1 then sha256(files::varchar) else entry.code_sha256 end as code_key
from with_run_digest('in_cohorts')
