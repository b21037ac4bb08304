-- For each operation, a text that changes whenever its set of workloads does.
-- materialize: scratch
select operation_digest, concat(count(*), '/', bit_xor(workload_id)) as version, count(*) as row_count
from staged_timing_workloads
group by operation_digest
