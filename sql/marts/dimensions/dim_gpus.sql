-- Each GPU that a run or a timing names, with its vendor's nominal dense peaks where they are known.
-- grain: gpu
-- snapshot: follows dim_cohorts, timing_configs
-- vendor: nvidia, amd and so on, or unknown.
-- architecture: Such as sm_100 or gfx942, or unknown.
-- memory_gb_per_s: Peak memory bandwidth, in GB/s.
-- cache_mib: Cache in front of that memory, in MiB.
-- fp32_tflops: Peak for fp32 inputs (as TF32, where it has it), in TFLOP/s.
-- fp16_tflops: Peak for fp16 and bf16, in TFLOP/s.
-- fp8_tflops: Peak for fp8, in TFLOP/s.
-- fp4_tflops: Peak for fp4, in TFLOP/s.
-- int8_tflops: Peak for int8, in tera-operations a second.
-- memory_gib: Its memory, in GiB. Where the name states a size in GB, that one.
-- gpus_per_node: How many a server usually has.
-- peak_sources: For each of those figures that is known, by its column's name, where it comes from.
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
    coalesce(gpu_vendor(gpu), stated_vendor, known.vendor, 'unknown') as vendor,
    coalesce(known.architecture, stated_architecture, 'unknown') as architecture,
    known.memory_gb_per_s::double as memory_gb_per_s,
    known.cache_mib::double as cache_mib,
    known.fp32_tflops::double as fp32_tflops,
    known.fp16_tflops::double as fp16_tflops,
    known.fp8_tflops::double as fp8_tflops,
    known.fp4_tflops::double as fp4_tflops,
    known.int8_tflops::double as int8_tflops,
    json_strip_nulls(to_json({
        'memory_gb_per_s': case when known.memory_gb_per_s > 0 then coalesce(known.memory_basis, stated) end,
        'cache_mib': case when known.cache_mib > 0 then recalled end,
        'fp32_tflops': case when known.fp32_tflops > 0 then recalled end,
        'fp16_tflops': case when known.fp16_tflops > 0 then stated end,
        'fp8_tflops': case when known.fp8_tflops > 0 then stated end,
        'fp4_tflops': case when known.fp4_tflops > 0 then stated end,
        'int8_tflops': case when known.int8_tflops > 0 then stated end
    }))::json as peak_sources,
    coalesce(try_cast(regexp_extract(gpu, '(?i)\b(\d+) ?GB\b', 1) as double), known.memory_gib) as memory_gib,
    known.gpus_per_node
from (
    select
        *, coalesce(known.basis, 'model-recalled, not checked against a data sheet') as recalled,
        coalesce('NVIDIA AIConfigurator, systems/' || known.system || '.yaml', recalled) as stated
    from with_known_gpu('named', 'known_gpus', any_vendor := true)
)
