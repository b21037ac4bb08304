-- When each kernel's submissions were last read to their end.
select source, board, max(last_seen_at) as listed_at
from versions join kernels on input = 'submissions/' || kernel_id
where is_complete and lane in (select lane from versions where is_configured)
group by source, board
