-- An attempt for each row.
-- fills: attempts
select
    row_key as attempt_key, 'liger' as source, operation as board, gpu as division, mode, 'passed' as status,
    submitted_at, 'liger:name/' || author as author_key, author,
    case when unit = 'ns' then median end as latency_ns,
    false as counts_for_failure_rate, true as is_measured,
    load_id, first_seen_at, last_seen_at, withdrawn_at, is_private
from benchmarks
