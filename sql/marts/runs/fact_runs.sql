-- One implementation measured once on a workload. Failed, disqualified and withdrawn runs are kept.
-- grain: run_key
-- partition: origin by origin_versions
-- joins: as written
-- zstd: stored_manifest
-- case_index: The case's place in its submission's own list. Lists changed, so it does not identify a case.
-- mean_ns: The mean as the upstream gave it, unrounded, in nanoseconds.
-- min_ns: The fastest sample, in nanoseconds.
-- max_ns: The slowest sample, in nanoseconds.
-- reference_latency_ns: The reference implementation's time in the same evaluation, in nanoseconds.
-- max_absolute_error: The largest absolute difference from the reference's output. Null if unbounded or unknown.
-- max_relative_error: The largest relative difference from the reference's output. Null if unbounded or unknown.
-- stored_manifest: The manifest, unless it follows from the other columns. Read run_manifests instead.
-- reported_ms: A suite's latency as the upstream gave it, in milliseconds. Null if stored_manifest has it.
with cohorts as (
    select distinct origin, comparison_key, source, workload_digest, environment_digest, protocol_digest
    from staged_cohorts
),

kept as (
    select origin, attempt_key, load_id, first_seen_at, last_seen_at
    from staged_attempts anti join duplicate_attempts using (origin, attempt_key)
)

select
    coalesce(first_key, run_key) as run_key,
    run_digest, attempt_key, source, origin,
    workload_digest, environment_digest, protocol_digest, implementation_digest, comparison_key,
    status, value, observed_at, evidence, is_skipped,
    case_index, mean_ns, min_ns, max_ns, std_ns, sample_count,
    coalesce(spread, 2 * std_ns / sqrt(nullif(sample_count, 0))) as margin,
    sol_score, speedup, cases_faster, cases_total, reference_latency_ns, max_absolute_error, max_relative_error,
    load_id,
    coalesce(inherited_keys.first_seen_at, kept.first_seen_at) as first_seen_at,
    last_seen_at,
    run_manifest as stored_manifest,
    reported_ms
from staged_runs
join cohorts using (origin, comparison_key)
join kept using (origin, attempt_key)
left join inherited_keys using (origin, run_key)
