-- fail: A metric has one direction.
-- about: metrics
select metric, unit from source_metrics group by all having count(distinct higher_is_better) > 1
