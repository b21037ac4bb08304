-- Each benchmark configuration: the operation, GPU, library, version and timer. From timings/configs.sql.
-- config_id: From the hash of the other columns.
-- operation_manifest: The canonical text that hashes to operation_digest.
-- environment_manifest: The same for environment_digest.
-- protocol_manifest: The same for protocol_digest.
-- implementation_manifest: The same for implementation_digest.
-- cohort_prefix: What is hashed for a comparison_key, up to the workload's digest.
create table timing_configs (
    config_id bigint, source varchar, operation varchar, operation_digest varchar, operation_manifest varchar,
    gpu varchar, gpu_count bigint, environment_digest varchar, environment_manifest varchar,
    timer varchar, protocol_digest varchar, protocol_manifest varchar,
    library varchar, version varchar, implementation varchar, implementation_digest varchar,
    implementation_manifest varchar,
    metric varchar, statistic varchar, unit varchar, cohort_prefix varchar, status varchar, project varchar,
    "commit" varchar, family varchar, caveat varchar
);
