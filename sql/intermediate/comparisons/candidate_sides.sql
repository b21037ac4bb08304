-- The sets of both sides of a comparison, whether or not the other side has their like. `pairing_key` is equal where two
-- differ only in that dimension, and `summary_key` where compare_shapes sums them up in one row.
-- These macros have no WITH, which early releases of DuckDB 1.4 cannot read back from a stored one.
-- materialize: internal macro
-- parameters: dimension, a, b, of_library, all_versions
select
    compared_sets.*, is_b, coalesce(a_name, gpu) as a_gpu, coalesce(b_name, gpu) as b_gpu,
    case when dimension <> 'library' then library end as shared_library,
    hash(family, operation, dtype, shared_library, a_gpu, b_gpu) as summary_key,
    hash(input_dtype, scaling, protocol_digest, gpu_count, case when dimension <> 'gpu' then environment_digest end)
        as pairing_key
from
    build.compared_sets, (values (a, false), (b, true)) as sides(side, is_b),
    (
        select null as a_name, null as b_name where dimension <> 'gpu'
        union all
        select one.gpu, other.gpu from dim_gpus as one, dim_gpus as other
        where dimension = 'gpu' and is_gpu(one.gpu, a) and is_gpu(other.gpu, b)
    )
where (of_library is null or compared_sets.library = lower(of_library))
    and case dimension
        when 'library' then library = lower(side)
        when 'version' then version = side
        when 'gpu' then gpu = case when is_b then b_name else a_name end
        else error('The first argument must be library, version or gpu.')
    end
-- A newer version that was timed in another way, or only with other dtypes, does not hide an older one.
qualify all_versions or rank() over (
    partition by is_b, summary_key, input_dtype, scaling, protocol_digest, gpu_count order by version_key(version) desc
) = 1
