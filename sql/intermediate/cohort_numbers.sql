-- A small number for each cohort, since sorting a million runs by digest is slow.
-- materialize: scratch
select
    comparison_key, row_number() over (order by comparison_key)::integer as cohort, in_ns(1, unit) as ns_per_unit,
    higher_is_better
from dim_cohorts
