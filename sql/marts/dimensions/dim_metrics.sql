-- What values measure. Ranks, records, leads, standings and comparisons all go by these directions.
-- grain: metric, unit
-- snapshot: whole
-- metric: Its name.
-- title: What to call it above a column.
-- ranking_rule: What dim_boards calls ranking by it.
with declared as (
    from known_metrics
    union all by name
    select distinct metric, unit, higher_is_better, replace(metric, '_', ' ') as title
    from staged_metrics
    anti join known_metrics using (metric, unit)
)

select metric, unit, higher_is_better, title, ranking_rule_of(metric, higher_is_better) as ranking_rule
from declared
qualify higher_is_better is not null or count(higher_is_better) over (partition by metric, unit) = 0
