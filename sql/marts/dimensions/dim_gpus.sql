-- Each GPU that a run or a timing names, with its vendor's nominal dense peaks where they are known.
-- grain: gpu
-- snapshot: follows dim_cohorts, timing_settings
-- vendor: nvidia, amd and so on, or unknown.
-- architecture: Such as sm_100 or gfx942, or unknown.
-- memory_gb_per_s: Peak memory bandwidth, in GB/s.
-- cache_mib: Cache in front of that memory, in MiB.
-- fp32_tflops: Peak for fp32 inputs (as TF32, where it has it), in TFLOP/s.
-- fp16_tflops: Peak for fp16 and bf16, in TFLOP/s.
-- fp8_tflops: Peak for fp8, in TFLOP/s.
-- fp4_tflops: Peak for fp4, in TFLOP/s.
with named as (
    select
        coalesce(environment_manifest::json ->> '$.spec.hardware.product', 'unknown') as gpu,
        max(nullif(environment_manifest::json ->> '$.spec.hardware.vendor', 'unknown')) as stated_vendor,
        max(nullif(environment_manifest::json ->> '$.spec.hardware.architecture', 'unknown')) as stated_architecture
    from environment_specs
    group by gpu
)

select
    gpu,
    coalesce(gpu_vendor(gpu), stated_vendor, 'unknown') as vendor,
    coalesce(known.architecture, stated_architecture, 'unknown') as architecture,
    known.memory_gb_per_s::double as memory_gb_per_s,
    known.cache_mib::double as cache_mib,
    known.fp32_tflops::double as fp32_tflops,
    known.fp16_tflops::double as fp16_tflops,
    known.fp8_tflops::double as fp8_tflops,
    known.fp4_tflops::double as fp4_tflops
from with_known_gpu('named', 'known_gpus')
