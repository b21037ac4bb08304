-- A model, served on some GPUs under some load. What is unknown is null.
-- grain: run_key
-- model: Its Hub id, if that is known.
-- gpus: How many the whole server has.
-- library: The server, such as vllm.
-- dtype: The weights'.
-- tp: The GPUs of one worker. With disaggregation, this and ep and dp are of a decode worker.
-- ep: The number of groups into which they divide the experts.
-- statistic: Whether its two times are the median or the mean of its requests.
-- url: Where the run's own files are.
-- load_generator: The tool that sent the requests.
-- mean_tpot_ms: The mean, where tpot_ms is a median. It tells a copy of the run that has only the mean.
-- copy_of: The source that measured it, if this one only copied it from there.
create table serving_measurements (
    run_key varchar not null, model varchar not null, gpu varchar not null, gpus bigint, library varchar, version varchar,
    dtype varchar, tp bigint, ep bigint, dp bigint, is_disaggregated boolean, prefill_gpus bigint, speculation varchar,
    server_options json, concurrency bigint, request_rate double, input_tokens bigint, output_tokens bigint,
    nominal_input_tokens bigint, nominal_output_tokens bigint, load_generator varchar, statistic varchar, tpot_ms double,
    ttft_ms double, output_tokens_per_s_per_gpu double, mean_tpot_ms double, observed_at timestamptz, url varchar,
    copy_of varchar, project varchar, "commit" varchar,
    load_id varchar not null, first_seen_at timestamptz not null, last_seen_at timestamptz not null,
    withdrawn_at timestamptz, is_private boolean not null
);
