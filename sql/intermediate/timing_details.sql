-- Each timing with all that is known of it. What a query does not ask for is not worked out.
-- materialize: internal view
select
    timing_key_of(configs.source, workload_digest, facts.workload_id, facts.config_id, value, observed_at, occurrence)
        as timing_key,
    configs.* exclude (origin, config_id, group_id, cohort_prefix, family, newest_for),
    workloads.* exclude (
        workload_id, source, operation_digest, kind_id, sweep_id, sweep_size, least_flops, least_traffic, own_axes,
        slice_sizes, slice_options, options_id
    ),
    cohort_key_of(cohort_prefix, workload_digest) as comparison_key,
    value, margin, sample_count, observed_at, labels::json as labels,
    ineligible_reason is null as is_eligible, ineligible_reason, rank, cohort_size, is_spike,
    is_eligible and coalesce(list_contains(newest_for, coalesce(dtype, '')), false) as is_latest,
    last.load_id, last.input, position, concat(last.input, ', ', coalesce(place, 'row ' || position)) as locator,
    first.loaded_at as first_seen_at, last.ended_at as withdrawn_at, last.is_private
from build.timing_facts as facts
join (from build.timing_configs left join build.newest_configs using (config_id)) as configs
    on configs.config_id = facts.config_id
join build.timing_workloads as workloads on workloads.workload_id = facts.workload_id
join build.timing_versions as first on first.origin = configs.origin and first.version_id = first_version_id
join build.timing_versions as last on last.origin = configs.origin and last.version_id = last_version_id
