-- Every row of silicon_sample.csv. Its silicon_data_source can hold a person's path, so only parts of it are read.
-- rejects: a deployment that is malformed, or that repeats an earlier row
with typed as (
    select
        * exclude (silicon_data_source, rejection),
        coalesce(as_size(regexp_extract(silicon_data_source, 'silicon_concurrency=(\d+)', 1)), nullif(batch_size, 0))
            as concurrency,
        as_time(regexp_extract(silicon_data_source, 'measured=(\d{4}-\d\d-\d\d)', 1)) as observed_at,
        regexp_extract(silicon_data_source, 'ai-dynamo') as image,
        regexp_matches(silicon_data_source, '^(db-dump/|source_file=(\d{4}-\d\d-\d\d|[^;]*gap-analysis)\.csv)') as is_copy,
        starts_with(silicon_data_source, 'db-dump/') as is_from_database,
        'aiconfigurator:' || left(sha256(json_array(
            backend, backend_version, model_path, system, "precision", mode, isl, osl, concurrency, tp_size,
            attention_dp_size, moe_tp_size, moe_ep_size, iso_time(observed_at), silicon_ttft_ms, silicon_tpot_ms
        )::varchar), 24) as row_key,
        coalesce(
            rejection, if_malformed('mode', mode, case when mode in ('agg', 'disagg') then true end),
            if_malformed('isl', isl, as_size(isl::varchar)), if_malformed('osl', osl, as_size(osl::varchar)),
            if_malformed('silicon_tpot_ms', silicon_tpot_ms, as_positive(silicon_tpot_ms))
        ) as rejection
    from with_last_version('raw_deployments')
)

from with_repeats_rejected('typed')
