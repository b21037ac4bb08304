-- The sets that the other side has the like of, with their keys as small integers.
-- materialize: internal macro
-- parameters: dimension, a, b, of_library, all_versions
select
    *,
    dense_rank() over (order by summary_key, pairing_key)::integer as pairing,
    dense_rank() over (order by summary_key)::integer as summary,
    row_number() over (order by summary_key, pairing_key, is_b, config_id, kind_id)::integer as set_number
from (
    from (
        select *, max(version_key(version)) over (partition by summary_key, pairing_key) as newest
        from build.candidate_sides(dimension, a, b, of_library, all_versions)
        qualify count(distinct is_b) over (partition by summary_key, pairing_key) = 2
    )
    -- Where both sides have versions from before and after a change of harness, a shape must not count twice.
    qualify rank() over (
        partition by summary_key, input_dtype, scaling, timer, gpu_count, case when dimension <> 'gpu' then environment_digest end
        order by newest desc
    ) = 1
)
