-- The tables that were set aside.
select source, input, gpu, library, version, operation, dtype, is_windowed, reason, timings, explanation, is_private
from timing_faults
where list_contains($sources::varchar[], source)
order by timings desc, slice_key
limit $most
