-- Each set of runs that may be compared. The macro with_cohort works out the digests and the key.
-- workload_manifest: The canonical text that hashes to workload_digest.
-- protocol_manifest: The same for protocol_digest.
-- environment_manifest: The same for environment_digest.
-- metric: What the runs' values measure. With `unit`, it must be in dim_metrics. Null for runs without a value.
-- statistic: What the value really is, whatever the manifest calls it.
create table cohorts (
    comparison_key varchar not null, source varchar not null, operation_digest varchar not null,
    workload_digest varchar not null, workload_manifest varchar not null,
    protocol_digest varchar not null, protocol_manifest varchar not null,
    environment_digest varchar not null, environment_manifest varchar not null,
    metric varchar, unit varchar, statistic varchar
);
