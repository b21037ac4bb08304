-- When each kernel's submissions were read to their end, and how far back that reading reached.
-- fills: listings
select source, board, max(last_seen_at) as listed_at, lowest_id, oldest_at
from windows join kernels using (kernel_id)
where is_complete and upstream_id in (select upstream_id from versions where is_configured)
group by all
