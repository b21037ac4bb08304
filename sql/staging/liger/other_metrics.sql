-- Any other metric is a time or a size, of which less is better.
-- fills: metrics
select metric, unit, false as higher_is_better from methods anti join known_metrics using (metric, unit)
