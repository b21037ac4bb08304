-- Stands in for intermediate/comparisons/compared_shapes.sql.
-- materialize: internal view
select distinct workload_id, axes from build.comparable_rows(false)
