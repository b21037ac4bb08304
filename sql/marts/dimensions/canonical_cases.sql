-- Each case of each workload that has runs, in the common vocabulary. No digest depends on it.
-- grain: workload_digest, case_position
-- snapshot: follows dim_cohorts
-- case_position: The case's place in its suite, from 0.
-- family: Its family in the vocabulary, or else its source's.
-- axes: Its axes under the vocabulary's names, or else its own without the random seed.
with cases as (
    select
        workload_digest, case_position, dim_operations.canonical_family as family, axes, axis_rules, ruled_dtypes,
        -- Indices, scales and sums beside narrower inputs say nothing of the arithmetic.
        list_filter(contest_workloads.dtypes, lambda name: regexp_matches(name, '^(bf|fp|mxfp|nvfp)')) as floats,
        case when len(floats) > 1 then list_filter(floats, lambda name: name <> 'fp32') else floats end as candidates
    from workload_cases
    join build.contest_workloads using (workload_digest)
    left join dim_operations using (operation_digest)
    left join ruled_operations using (operation_digest)
)

select
    workload_digest, case_position, family,
    case
        when axis_rules is null then json_normalize(json_merge_patch(axes, '{"seed": null, "dtype": null}'))
        else ruled_axes(axis_rules, as_map(axes))
    end::json as axes,
    coalesce(ruled_dtypes[2], input_dtype) as dtype, input_dtype,
    ruled_dtypes[2] as weight_dtype, ruled_dtypes[3] as output_dtype, ruled_dtypes[4] as scaling
from (select *, coalesce(ruled_dtypes[1], case when len(candidates) = 1 then candidates[1] end) as input_dtype from cases)
