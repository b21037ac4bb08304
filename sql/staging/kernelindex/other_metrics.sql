-- The metrics that an export has and we do not know. Less is better of a time or a size; the others are not ranked.
-- fills: metrics
select metric, unit, case when quantity in ('time', 'memory') then false end as higher_is_better
from catalog_runs anti join known_metrics using (metric, unit) left join known_units using (unit)
where metric <> '' and unit is not null
