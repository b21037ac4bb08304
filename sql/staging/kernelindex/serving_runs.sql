-- Each serving run.
-- fills: serving_runs
select
    row_key as run_key, source, run_digest, run_manifest, cohort_key, model_manifest, workload_manifest,
    configuration_manifest, stack_manifest, url,
    serving_entry_id(run_manifest::json -> 'spec') as entry_id, serving_submitter(stack_manifest) as submitter,
    load_id, first_seen_at, last_seen_at, is_private,
    coalesce(retracted_seen_at, withdrawn_at) as withdrawn_at
from latest_rows('line_rows') join serving_lines using (record_id)
