-- Each measurement that an attempt made. The macro with_run_digest works out the manifest and the digests.
-- grain: run_key
-- value: The primary value, in its cohort's unit. The manifest must list it as a timing or a measurement.
-- case_index: The case's place in its submission's own list.
-- mean_ns: The mean as the upstream gave it, unrounded.
-- min_ns: The fastest sample.
-- max_ns: The slowest sample.
-- spread: A reported uncertainty other than a standard deviation, in the value's unit.
-- reference_latency_ns: The reference implementation's time in the same evaluation.
-- max_absolute_error: The largest absolute difference from the reference's output.
-- max_relative_error: The largest relative one.
-- reported_ms: A suite's latency as the upstream gave it, in milliseconds.
-- made_from: From an incremental model: the hash of the row that it was made from.
-- run_manifest: Null only if compact_run_manifest gives it back, or with reported_ms scored_run_manifest.
create table runs (
    run_key varchar not null, attempt_key varchar not null, run_digest varchar not null,
    comparison_key varchar not null, implementation_digest varchar not null,
    status varchar not null, value double, observed_at timestamptz not null, evidence varchar default 'reported',
    case_index integer, mean_ns double, min_ns double, max_ns double, std_ns double, sample_count bigint, spread double,
    sol_score double, speedup double, cases_faster bigint, cases_total bigint, reference_latency_ns double,
    max_absolute_error double, max_relative_error double, is_skipped boolean default false,
    reported_ms double, made_from ubigint, run_manifest varchar using compression zstd
);
