-- fail: A board's ranking_rule is lowest_ or highest_ and a metric, as that metric's direction has it.
-- about: boards
select distinct ranking_rule
from staged.boards
anti join (select ranking_rule_of(metric, higher_is_better) as ranking_rule from source_metrics) using (ranking_rule)
where ranking_rule is not null
