-- Each timing once, ranked, in integers. fact_timings spells it out.
-- materialize: internal
-- partition: group_id by timing_group_versions
-- joins: as written
-- occurrence: Counts the equal timings of an upstream, from 0.
with placed as (
    select
        rows.* exclude (origin, precedence, made_from),
        hash(workload_id, config_id, value, observed_at) as identity,
        is_private, upstream_id, ended_at
    from staged_timing_rows as rows
    join build.timing_versions as last on last.origin = rows.origin and last.version_id = last_version_id
    where is_changed(group_id)
),

repeated as (select identity from placed group by identity having count(*) > 1),

-- Equal rows are one timing if they come from several addresses or if one left and came back. They are several only
-- where an upstream has them at the same time. The copy that counts is public, then still there, then the newest.
merged as (
    select
        * replace (min(first_version_id) over same as first_version_id),
        row_number() over (same order by standing, last_version_id, position) - 1 as occurrence
    from (
        select
            *, (is_private, -coalesce(epoch(ended_at), 'infinity'), upstream_id) as standing,
            -- A public row's first-seen date ignores private loads.
            case when is_private = min(is_private) over same then version_id end as first_version_id
        from placed semi join repeated using (identity)
        window same as (partition by workload_id, config_id, value, observed_at)
    )
    window same as (partition by workload_id, config_id, value, observed_at)
    qualify standing = min(standing) over same
),

verdicts as (from build.timing_verdicts where is_changed(group_id)),

single_faults as (
    select
        hash(config_id, last_version_id, found['workload_id']) as fault,
        list(found['value']) filter (is_impossible) as impossible, min(found['value']) filter (not is_impossible) as spike
    from (
        select config_id, last_version_id, unnest(impossible) as found, true as is_impossible from verdicts
        union all
        select config_id, last_version_id, unnest(spikes), false from verdicts
    )
    group by fault
),

kinds as (
    select workload_id, kind_id from build.timing_workloads
    where operation_digest in (select operation_digest from build.timing_configs where is_changed(group_id))
),

judged as (
    select
        group_id, kind_id, workload_id, config_id, first_version_id, last_version_id, position, place, value, margin,
        sample_count, observed_at, labels, occurrence::integer as occurrence, cohort,
        coalesce(value >= spike, false) as is_spike,
        coalesce(
            ineligible_reason_of(
                status, false, ended_at is not null, value is not null, higher_is_better is not null, value * ns_per_unit
            ),
            case
                when impossible is not null and list_contains(impossible, value) then 'IMPOSSIBLE'
                when reason is not null then 'SUSPECT_TABLE'
            end
        ) as ineligible_reason,
        case when ineligible_reason is null then cost_of(value, higher_is_better) end as cost
    from (
        from merged
        union all by name
        select *, version_id as first_version_id, 0 as occurrence from placed anti join repeated using (identity)
    )
    join (
        select config_id, status, higher_is_better, in_ns(1, unit) as ns_per_unit, hash(cohort_prefix) as cohort
        from build.timing_configs
    ) using (config_id)
    join kinds using (workload_id)
    left join (select config_id, last_version_id, kind_id, reason from verdicts where reason is not null)
        using (config_id, last_version_id, kind_id)
    left join single_faults on fault = hash(config_id, last_version_id, workload_id)
)

select
    * exclude (cohort, cost),
    case when cost is not null then dense_rank() over (in_cohort order by cost nulls last) end::integer as rank,
    count(cost) over (
        in_cohort order by cost nulls last rows between unbounded preceding and unbounded following
    )::integer as cohort_size
from judged
window in_cohort as (partition by group_id, kind_id, workload_id, cohort)  -- Also the stored order, which compresses well.
