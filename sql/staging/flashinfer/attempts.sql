-- An attempt for each trace.
-- fills: attempts
select
    row_key as attempt_key, 'flashinfer' as source, operation as board, gpu as division, status, upstream_status,
    submitted_at, author, latency_ns, latency_ns is not null as is_measured, is_skipped, error_text,
    coalesce('flashinfer:name/' || author, 'flashinfer:solution/' || implementation) as author_key,
    file_name, code_sha256, code_key, load_id, first_seen_at, last_seen_at, withdrawn_at,
    is_trace_private or is_definition_private as is_private
from traces join implementations using (trace_upstream_id, operation, implementation) join machines using (machine_id)
