-- Stands in for intermediate/comparisons/compared_times.sql.
-- materialize: internal view
select config_id, kind_id, workload_id, value from build.comparable_rows(false)
