-- Stands in for intermediate/comparisons/compared_sets.sql.
-- materialize: internal view
select distinct * exclude (workload_id, value, axes) from build.comparable_rows(false)
