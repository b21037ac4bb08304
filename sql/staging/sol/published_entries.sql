-- The boards as the site showed them.
select
    source, board, gpu_type || ' ' || stack as division, rank, submission_id, 'sol:user/' || user_id as author_key,
    author, ns_from_ms(latency_ms) as latency_ns, sol_score, submitted_at, lane, loaded_at, last_seen_at, ended_at
from result_rows join kernels using (kernel_id) join versions using (version_id)
where not is_listed and rejection is null and rank is not null
