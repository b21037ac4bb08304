-- The rows of compare_shapes for which both sides have timings, and none that were timed in the same way.
-- materialize: internal macro
-- parameters: dimension, a, b, of_library, all_versions
select
    family, operation, shared_library as library, a_gpu, b_gpu, dtype, 0::bigint as shapes,
    list_sort(list_distinct(list(version) filter (where not is_b))) as a_versions,
    list_sort(list_distinct(list(version) filter (where is_b))) as b_versions,
    concat_ws(' ',
        'Not compared, because their harnesses differ.',
        case when count(distinct timer) > 1 then 'The timers are ' || string_agg(distinct timer, ' and ' order by timer) || '.' end,
        string_agg(distinct concat(candidates.library, ' ', version, ': ') || caveat, ' '
            order by concat(candidates.library, ' ', version, ': ') || caveat)
    ) as not_compared
from build.candidate_sides(dimension, a, b, of_library, all_versions) as candidates
group by family, operation, shared_library, a_gpu, b_gpu, dtype
having count(distinct is_b) = 2
    and not list_has_any(list(protocol_digest) filter (where is_b), list(protocol_digest) filter (where not is_b))
