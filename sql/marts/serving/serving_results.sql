-- Each measured run of a whole server: InferenceX's, NVIDIA's, MLPerf's and your own. What is unknown is null.
-- grain: run_key
-- source: The source whose record of the run this is.
-- origins: Every source that has the run.
-- model: Its Hub id, where the source's name for it is known.
-- model_parameters: The model's, where it is a well-known one. Models with the same count have the same sizes.
-- config: A model of dim_models that has those sizes.
-- gpus: How many the whole server has, those for the prefill among them.
-- library: The server, such as vllm, sglang, trtllm or atom.
-- version: Its version or, as in dynamo-0.8.1, that of the image around it.
-- dtype: The weights'.
-- tp: The GPUs of one worker. With disaggregation, this and ep and dp are of a decode worker.
-- ep: The number of groups into which they divide the experts.
-- statistic: Whether its two times are the median or the mean of its requests. A mean ttft_ms is often far higher.
-- observed_at: When it was measured. The public sources give only the day.
-- is_eligible: Whether it still stands, and can be true.
-- ineligible_reason: Why not: WITHDRAWN, INVALID, MODEL_DOES_NOT_FIT, CACHE_DOES_NOT_FIT, BEATS_PEAK or BEATS_ITS_CURVE.
-- curve_key: Equal for runs that differ only in their concurrency, their version and their date.
-- is_latest: Whether it is the newest eligible run of its curve at its concurrency.
-- url: Where the run's own files are.
-- workload_digest: Digest of the model, its dtype, the lengths and the load. MLPerf's is of its dataset and bounds.
-- environment_digest: Digest of the GPU and how many there are.
-- protocol_digest: Digest of the load generator and the statistic.
with recursive kept(run_key, origin) as (
    select run_key, origin from served_runs
    union
    select kept_key, kept.origin from kept join serving_copies using (run_key)
),

physical as (
    select
        *, parameters::double * case dtype when 'bf16' then 2 when 'fp8' then 1 else 0.5 end as weight_bytes,
        gpus * known.memory_gib::double * 2 ^ 30 as memory_bytes,
        -- Requests beyond the cache's room wait, which shows in the time to their first token.
        output_tokens * tpot_ms + ttft_ms as request_ms, concurrency * output_tokens * tpot_ms / request_ms as running,
        case dtype when 'bf16' then known.fp16_tflops else greatest(known.fp8_tflops, known.fp4_tflops) end as tflops
    from served_runs anti join serving_copies using (run_key, origin)
    qualify row_number() over (partition by run_key order by is_private, origin) = 1
),

possible as (
    select
        *,
        case
            when withdrawn_at is not null then 'WITHDRAWN'
            when not is_valid then 'INVALID'
            when weight_bytes > memory_bytes then 'MODEL_DOES_NOT_FIT'
            -- Each step reads the weights that a token uses, and speculation gets at most a few tokens from one.
            when tpot_ms * if(speculation = 'none', 1, 8) * gpus * known.memory_gb_per_s::double
                < 1e3 * active_billions * weight_bytes / parameters then 'BEATS_PEAK'
            -- One's own prompts may share a prefix, which is cached and computed once.
            when project is not null or request_rate is not null then null
            when weight_bytes + running * input_tokens * cache_bytes > memory_bytes then 'CACHE_DOES_NOT_FIT'
            when 2 * active_billions * concurrency * input_tokens / request_ms > gpus * tflops::double then 'BEATS_PEAK'
        end as own_fault,
        left(sha256(json_array(
            coalesce(config, model), gpu, gpus, library, dtype, tp, ep, dp, is_disaggregated, prefill_gpus, speculation,
            server_options, protocol, statistic, request_rate, input_tokens, output_tokens, project
        )::varchar), 24) as curve_key
    from physical
),

-- A server that lets most of its requests wait cannot be much faster for each than it is under a lighter load.
too_fast as (
    select busy.run_key
    from possible as busy
    join possible as light using (curve_key)
    where busy.project is null and busy.running < busy.concurrency / 2 and light.own_fault is null
        and light.running < busy.running and light.tpot_ms > 1.25 * busy.tpot_ms
        and light.observed_at >= busy.observed_at and light.is_private <= busy.is_private
    group by busy.run_key
    having count(distinct light.concurrency) >= 2
),

judged as (
    select *, coalesce(own_fault, case when run_key in (from too_fast) then 'BEATS_ITS_CURVE' end) as ineligible_reason
    from possible
)

select
    run_key, source, origin, origins, model, parameters as model_parameters, config, gpu, gpus, library, version, dtype, tp, ep, dp,
    is_disaggregated, prefill_gpus, speculation, server_options, concurrency, request_rate, input_tokens, output_tokens,
    coalesce(nominal_input_tokens, input_tokens) as nominal_input_tokens,
    coalesce(nominal_output_tokens, output_tokens) as nominal_output_tokens,
    statistic, tpot_ms, ttft_ms, output_tokens_per_s_per_gpu, observed_at,
    ineligible_reason is null as is_eligible, ineligible_reason, curve_key,
    -- Of two on one day the slower counts, since the faster may have had speculation that was not recorded.
    is_eligible and row_number() over (
        partition by curve_key, concurrency, is_eligible order by observed_at desc nulls last, tpot_ms desc, run_key
    ) = 1 as is_latest,
    url, project, "commit",
    coalesce(workload_digest, digest_of(manifest_of('ServingWorkload', {
        'model': coalesce(config, model), 'dtype': dtype, 'inputTokens': input_tokens, 'outputTokens': output_tokens,
        'concurrency': concurrency, 'requestRate': request_rate
    }))) as workload_digest,
    digest_of(manifest_of('ServingEnvironment', {'accelerator': gpu, 'count': gpus})) as environment_digest,
    digest_of(manifest_of('ServingProtocol', {'harness': load_generator, 'statistic': statistic, 'options': protocol}))
        as protocol_digest,
    load_id, first_seen_at, last_seen_at, withdrawn_at, is_private
from judged join (select run_key, list_sort(list(origin)) as origins from kept group by run_key) using (run_key)
