-- For each of a list of timings' keys that a correction has changed, today's key.
-- materialize: internal macro
-- parameters: keys
select * from (
    select
        timing_key_of(
            source, old_digest, coalesce(former_workload_id, workload_id), former_config_id, value, observed_at, occurrence
        ) as former_key,
        timing_key_of(source, workload_digest, workload_id, config_id, value, observed_at, occurrence) as timing_key
    from build.timing_facts
    join (
        select workload_id, workload_digest, former_workload_id, coalesce(former_digest, workload_digest) as old_digest
        from build.timing_workloads left join build.former_workloads using (workload_id)
        where substr(old_digest, 8, 10) in (select substr(split_part(unnest(keys), ':', 2), 1, 10))
    ) using (workload_id)
    join build.former_configs using (config_id)
)
where former_key <> timing_key and former_key in (select unnest(keys))
