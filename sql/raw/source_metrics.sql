-- The metrics that the source being staged may use.
select metric, unit, higher_is_better from known_metrics union from staged.metrics
