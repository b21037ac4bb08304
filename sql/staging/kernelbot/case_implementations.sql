-- Each per-shape row's implementation, with the parts of a run's manifest that all its cases share.
-- A row has two if some of its cases fit its board and some do not.
-- fills: implementations
-- joins: as written
-- keeps: record_id, attempt_key, submission_id, status, submitted_at, has_log, config, is_curated, observed_at_iso,
--   score_json, benchmark_json_start
with used as (
    select distinct record_id, is_curated
    from cases
    join case_configs using (record_id)
    join case_cohorts using (config, spec)
    where problem is null
),

described as (
    select
        case_configs.*,
        is_curated,
        operation_digest,
        kernelbot_implementation(
            operation_digest, support_json, submission_id, file_name, manifest_sha256, manifest_size
        ) as implementation_manifest
    from used
    join case_configs using (record_id)
    join (
        select distinct config, is_curated, operation_digest, support_json from case_cohorts
    ) using (config, is_curated)
)

select
    operation_digest, implementation_manifest, file_name, code_sha256,
    record_id, attempt_key, submission_id, status, submitted_at, has_log, config, is_curated,
    digest_of(implementation_manifest) as implementation_digest,
    'submission-' || submission_id as implementation,
    'python' as language,
    iso_time(submitted_at) as observed_at_iso,
    json_number(score_seconds) as score_json,
    json_text(board || '/')[:-2] as benchmark_json_start
from described
