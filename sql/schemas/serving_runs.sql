-- Results of whole serving systems, which never mix with kernel runs.
-- grain: run_key
-- run_manifest: The canonical text that hashes to run_digest. Its first measurement is ranked.
-- cohort_key: Names the results that may be compared.
-- model_manifest: The manifest of the model that the run names.
-- workload_manifest: That of its workload.
-- configuration_manifest: That of its configuration.
-- stack_manifest: That of the configuration's software.
-- entry_id: The upstream's id for the system.
-- submitter: Who submitted it.
-- is_inferred: The upstream inferred the result from another one.
-- url: The result's files.
create table serving_runs (
    run_key varchar not null, source varchar not null, run_digest varchar not null, run_manifest varchar not null,
    cohort_key varchar not null, model_manifest varchar not null, workload_manifest varchar not null,
    configuration_manifest varchar not null, stack_manifest varchar not null, entry_id varchar, submitter varchar,
    is_inferred boolean, url varchar,
    load_id varchar not null, first_seen_at timestamptz not null, last_seen_at timestamptz not null,
    withdrawn_at timestamptz, is_private boolean not null
);
