-- Stands in for intermediate/slices/slice_parts.sql.
-- materialize: internal view
select *, version_key(version) as version_order, 0 as group_id
from (select * exclude (latency_ns, sizes), count(*) as points, max(sizes[1]) as largest from build.slice_rows group by all)
