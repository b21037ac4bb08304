-- Where a window began after everything that was seen before it, submissions may have slid by unseen.
-- fills: gaps
select source, board, max(newest_at) over earlier as after_at, oldest_at as before_at
from windows join kernels using (kernel_id)
window earlier as (partition by kernel_id order by version_id rows between unbounded preceding and 1 preceding)
qualify is_window and isfinite(oldest_at) and lowest_id > coalesce(max(highest_id) over earlier, '-infinity')
