-- Where a run or a timing ran. Two fleets of the same GPU are two environments.
-- grain: environment_digest
-- snapshot: follows dim_cohorts, timing_configs
-- vendor: The GPU's vendor.
-- runner: KernelBot's fleet, where the upstream names one.
-- cuda_version: The CUDA toolkit, where it is part of the identity.
-- torch_version: PyTorch's version, where it is part of the identity.
with environments as (
    select
        environment_digest,
        environment_manifest::json as manifest,
        coalesce(environment_manifest::json ->> '$.spec.hardware.product', 'unknown') as gpu
    from environment_specs
)

select
    environment_digest, gpu, vendor, architecture as gpu_architecture,
    coalesce(as_count(manifest ->> '$.spec.hardware.count'), 1) as gpu_count,
    nullif(regexp_extract(manifest ->> '$.spec.hardware.formFactor', '^runner:(.*)', 1), '') as runner,
    manifest ->> '$.spec.software.cudaToolkit' as cuda_version,
    manifest ->> '$.spec.software.framework.version' as torch_version,
    manifest
from environments join dim_gpus using (gpu)
