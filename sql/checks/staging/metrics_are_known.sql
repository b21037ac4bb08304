-- fail: Every metric, with its unit, is in reference/known_metrics.sql or among the source's own `metrics`.
-- about: cohorts
select distinct metric, unit from staged.cohorts anti join source_metrics using (metric, unit) where metric <> ''
