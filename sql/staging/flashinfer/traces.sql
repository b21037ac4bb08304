-- Each trace once. Its case and its machine, which many share, are only named.
select
    parsed.* exclude (record_id, version_id, record, class, axes, inputs, libraries, hardware, rejection),
    load_id, first_seen_at, latest.last_seen_at, withdrawn_at, is_private as is_trace_private, trace_upstream_id,
    ns_from_ms(latency_ms) as latency_ns
from latest_rows('trace_rows') as latest
join (select version_id as last_version_id, upstream_id as trace_upstream_id from versions) using (last_version_id)
join parsed_records as parsed using (record_id)
