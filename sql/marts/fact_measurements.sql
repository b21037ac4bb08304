-- Every number that a run's manifest holds: its primary value, and its deviation, extremes or quantiles.
-- grain: run_key, metric, statistic
-- partition: origin
-- metric: What is measured: latency, score or peak_memory.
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

listed as (
    select *, stored_manifest::json -> 'spec' as spec, unnest(list_concat(
        list_transform(members(stored_manifest::json -> '$.spec.timing.latencyNs'), lambda timed:
            json_object('metric', 'latency', 'statistic', timed.key, 'unit', 'ns', 'value', timed.value)),
        elements(stored_manifest::json -> '$.spec.measurements')
    )) as measurement
    from runs
    where stored_manifest is not null
),

from_manifests as (
    select distinct on (origin, run_key, listed_metric, listed_statistic)
        * exclude (metric, statistic, value, unit),
        measurement ->> 'metric' as listed_metric,
        case
            -- The primary value takes its cohort's true label.
            when (measurement ->> 'metric') = metric
                and (measurement ->> 'statistic') = coalesce(
                    spec ->> '$.timing.primaryStatistic', spec ->> '$.measurements[0].statistic'
                )
                then statistic
            when (measurement ->> 'statistic') in ('minimum', 'maximum') then left(measurement ->> 'statistic', 3)
            else measurement ->> 'statistic'
        end as listed_statistic,
        as_number(measurement ->> 'value') as value,
        measurement ->> 'unit' as unit
    from listed
    order by value, unit
)

select
    run_key, source, origin, workload_digest, environment_digest, protocol_digest, implementation_digest, metric,
    statistic, value, unit
from from_columns
where value is not null
union all
select
    run_key, source, origin, workload_digest, environment_digest, protocol_digest, implementation_digest, listed_metric,
    listed_statistic, value, unit
from from_manifests
where value is not null
