-- Each workload that both sides timed, with each side's best time and the number of its set.
-- materialize: internal macro
-- parameters: dimension, a, b, of_library, all_versions
select
    pairing, workload_id,
    min(case when not is_b then value * ns_per_unit end) as a_ns, min(case when is_b then value * ns_per_unit end) as b_ns,
    arg_min(set_number, case when not is_b then value * ns_per_unit end) as a_set,
    arg_min(set_number, case when is_b then value * ns_per_unit end) as b_set
from build.compared_times
join build.compared_sides(dimension, a, b, of_library, all_versions) using (config_id, kind_id)
group by pairing, workload_id
having a_ns > 0 and b_ns > 0
