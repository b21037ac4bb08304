-- The boards as the site showed them.
-- fills: published_entries
select
    record_id, version_id, last_version_id, source, board, gpu_type || ' ' || stack as division, submission_id,
    'sol:user/' || user_id as author_key, author, ns_from_ms(latency_ms) as latency_ns, sol_score, submitted_at
from result_rows join kernels using (kernel_id)
where not is_listed and rejection is null
