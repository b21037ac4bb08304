-- Identical code on the same workload and protocol, wherever it ran on more than one GPU.
-- grain: source, code_key, workload_digest, protocol_digest, gpu
-- materialize: view
-- latency_ns: The code's best time on this GPU, in nanoseconds.
-- slowdown: That time as a multiple of its best on any GPU.
with travelled as (select code_key from fact_attempts group by code_key having min(division) <> max(division)),

bests as (
    select
        source, code_key, workload_digest, protocol_digest, gpu, board, workload, author, submission_id, latency_ns
    from results semi join travelled using (code_key)
    where is_eligible and latency_ns is not null
    qualify row_number() over (
        partition by source, code_key, workload_digest, protocol_digest, gpu order by latency_ns, observed_at, run_key
    ) = 1
)

select *, latency_ns / min(latency_ns) over same_code as slowdown
from bests
window same_code as (partition by source, code_key, workload_digest, protocol_digest)
qualify count(*) over same_code > 1
