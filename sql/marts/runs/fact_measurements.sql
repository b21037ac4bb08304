-- Every number that a run's manifest holds: its primary value, and its deviation, extremes or quantiles.
-- grain: run_key, metric, statistic
-- partition: origin by origin_versions
-- joins: as written
-- metric: What is measured, such as latency, score or peak_memory.
-- statistic: Such as mean, geomean, last_case, median, std, min, max, p20 or p80.
-- value: The measurement, in `unit`.
with cohorts as (
    select distinct on (origin, comparison_key) origin, comparison_key, metric, statistic, unit
    from staged_cohorts
    order by all
),

runs as not materialized (
    select fact_runs.*, cohorts.metric, cohorts.statistic, cohorts.unit
    from fact_runs
    join cohorts using (origin, comparison_key)
),

from_columns as (
    select
        * exclude (statistic, value),
        unnest([statistic, 'std', 'min', 'max']) as statistic,
        unnest([value, std_ns, round(min_ns), round(max_ns)]) as value
    from runs
    where stored_manifest is null
),

parsed as (
    select * exclude (stored_manifest), from_json(stored_manifest, '{"spec": {
        "timing": {"latencyNs": "map(varchar, varchar)", "primaryStatistic": "varchar"},
        "measurements": [{"metric": "varchar", "statistic": "varchar", "value": "varchar", "unit": "varchar"}]
    }}').spec as spec
    from runs
    where stored_manifest is not null
),

listed as (
    select * exclude (spec), list_sort(list_transform(
        list_concat(
            list_transform(map_entries(spec.timing.latencyNs), lambda timed:
                {'metric': 'latency', 'statistic': timed.key, 'value': timed.value, 'unit': 'ns'}),
            spec.measurements
        ),
        lambda given: {
            'listed_metric': given.metric,
            'listed_statistic': case
                -- The primary value takes its cohort's true label.
                when given.metric = metric
                    and given.statistic = coalesce(spec.timing.primaryStatistic, spec.measurements[1].statistic)
                    then statistic
                when given.statistic in ('minimum', 'maximum') then left(given.statistic, 3)
                else given.statistic
            end,
            'listed_value': as_number(given.value),
            'listed_unit': given.unit
        }
    )) as measurements
    from parsed
),

from_manifests as (
    select * exclude (measurements), unnest(list_filter(measurements, lambda one, number:
        number = 1
        or (one.listed_metric, one.listed_statistic)
            is distinct from (measurements[number - 1].listed_metric, measurements[number - 1].listed_statistic)
    ), recursive := true)
    from listed
)

select
    run_key, source, origin, workload_digest, environment_digest, protocol_digest, implementation_digest, metric,
    statistic, value, unit
from from_columns
where value is not null
union all
select
    run_key, source, origin, workload_digest, environment_digest, protocol_digest, implementation_digest, listed_metric,
    listed_statistic, listed_value, listed_unit
from from_manifests
where listed_value is not null
