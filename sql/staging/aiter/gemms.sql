-- GEMMs, on inputs that are quantised already. The dtype is often only in the file's name.
-- fills: timings
-- rejects: Rows without a time or a GPU, placeholders, and rows whose fields are missing or unreadable.
-- incremental: versions
with typed as (
    select *, coalesce(short_dtype(a_dtype, chip), dtype, q_dtype_w, case
        when contains(file_name, 'a4w4') then 'mxfp4'
        when regexp_matches(file_name, 'a8w8_blockscale|mxscale') then short_dtype('fp8', chip)
        when contains(file_name, 'a8w8') then case when contains(file_name, 'batched') then 'int8' end
        when contains(file_name, 'bf16') then 'bf16'
    end) as element
    from with_gpu('raw_gemm')
)

select
    record_id, coalesce(rejection, if_missing('the dtype, in a column or the file''s name,', element, true)) as rejection,
    'gemm' as operation, element as dtype, short_dtype(b_dtype, chip) as weight_dtype, outdtype as output_dtype,
    case when regexp_matches(file_name, 'a8w8_blockscale|mxscale') then 'block' end as scaling,
    {
        'batch': coalesce(b, 1), 'm': m, 'n': n, 'k': k, 'bias': nullif(bias, false), 'scale_ab': nullif(scaleab, false),
        'layout': case when coalesce(bpreshuffle, contains(file_name, 'bpreshuffle')) then 'preshuffled' end,
        'includes_quantisation': case when not regexp_matches(element, 'bf16|bfloat16|float16') then false end
    } as axes,
    concat_ws(' ', coalesce(kernelname, concat_ws(' ', libtype, kernelid, solidx)), 'splitK=' || nullif(splitk, '0'))
        as implementation,
    -- The tuner's own limit.
    case when errratio > 0.05 then 'incorrect' else 'passed' end as status,
    {'libtype': libtype, 'error_ratio': nullif(errratio, 0)} as labels,
    gpu, chip as gpu_architecture, 'aiter' as library, 'torch_profiler' as timer, 'trimmed_mean' as statistic,
    'us' as unit, time_us as value
from typed
