-- For each group of timings, a text that changes whenever its rows or their ranks could.
-- materialize: scratch
with directions as (
    select origin, bit_xor(hash(metric, unit, higher_is_better)) as directions
    from (select distinct origin, metric, unit, higher_is_better from build.timing_configs)
    group by origin
)

select group_id, concat(sum(made_from), '/', directions) as version, sum(row_count) as row_count
from staged_timing_parts join directions using (origin)
group by group_id, directions
