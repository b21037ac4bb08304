-- Each serving run that passed. Its three timings hold the whole run, and one of them is read.
-- fills: serving_measurements
with runs as (
    select
        version_id, last_version_id, record ->> 'project' as project, record ->> 'commit' as "commit",
        record ->> 'gpu' as gpu, as_time(record ->> 'at') as observed_at,
        unnest(json_transform(record -> '$.labels.serving', '{
            "place": "VARCHAR", "load_generator": "VARCHAR", "statistic": "VARCHAR", "tpot_ms": "DOUBLE", "ttft_ms": "DOUBLE",
            "output_tokens_per_s": "DOUBLE", "model": "VARCHAR", "library": "VARCHAR", "version": "VARCHAR", "dtype": "VARCHAR",
            "tp": "BIGINT", "ep": "BIGINT", "dp": "BIGINT", "workers": "BIGINT", "speculation": "VARCHAR",
            "concurrency": "BIGINT", "request_rate": "DOUBLE", "input_tokens": "DOUBLE", "output_tokens": "DOUBLE"
        }'))
    from raw_records
    where kind = 'serving' and (record ->> 'operation') = 'tpot' and (record ->> 'status') = 'passed'
)

select
    'local:' || left(sha256(json_array(load_id, input, place)::varchar), 24) as run_key, model,
    gpu, try(tp * workers) as gpus, lower(library) as library, version, lower(dtype) as dtype,
    tp, ep, dp, speculation, concurrency, request_rate, try_cast(input_tokens as bigint) as input_tokens,
    try_cast(output_tokens as bigint) as output_tokens, load_generator, statistic, tpot_ms, ttft_ms,
    output_tokens_per_s / gpus as output_tokens_per_s_per_gpu, coalesce(observed_at, loaded_at) as observed_at, project,
    "commit", load_id, loaded_at as first_seen_at, last_seen_at, true as is_private
from runs join versions using (version_id)
