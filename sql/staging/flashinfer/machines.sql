-- Each distinct hardware and software, with the one protocol.
with given as (
    select machine_id, any_value(hardware) as hardware, any_value(libraries) as libraries
    from parsed_records semi join traces using (machine_id)
    group by machine_id
)

select
    machine_id,
    -- KernelIndex recognises only these spellings; dim_gpus has the true architecture of the rest.
    map {
        'B200': 'sm_100', 'NVIDIA_B200': 'sm_100', 'GB200': 'sm_100',
        'H200': 'sm_90', 'H100': 'sm_90', 'NVIDIA_H100': 'sm_90', 'A100': 'sm_80'
    }[hardware] as architecture,
    if(architecture is null, replace(hardware, '_', ' '), 'NVIDIA ' || replace(hardware, 'NVIDIA_', '')) as gpu,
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
    digest_of(protocol_manifest) as protocol_digest,
    digest_of(environment_manifest) as environment_digest
from given
