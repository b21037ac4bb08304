-- Every trace in every version. Files are appended to, so a rerun is another run.
with typed as (
    select
        record_id, version_id, last_version_id,
        as_name(record ->> 'definition') as operation,
        as_name(record ->> 'solution') as implementation,
        record -> 'workload' as workload,
        record -> 'evaluation' as evaluation,
        evaluation ->> 'status' as upstream_status,
        nullif(snake_case(upstream_status), '') as status,
        as_time(evaluation ->> 'timestamp') as submitted_at,
        as_name(coalesce(evaluation ->> '$.environment.hardware', evaluation ->> '$.environment.device')) as hardware,
        unless_nan(evaluation ->> '$.performance.latency_ms') as given_latency,
        as_amount(given_latency) as latency_ms
    from documents
    where class = 'trace'
),

judged as (
    select
        typed.*,
        'flashinfer:' || left(sha256(canonical_json(json_array(
            operation, implementation, coalesce(workload -> 'uuid', 'null'), workload -> 'axes', hardware,
            epoch_us(submitted_at)::varchar
        ))), 24) as row_key,
        coalesce(
            if_missing('definition', operation, true),
            if_missing('solution', implementation, true),
            if_missing('workload.axes', workload ->> 'axes', nullif(is_object(workload -> 'axes'), false)),
            if_not_sizes('workload.axes', json_extract(workload, '$.axes.*')),
            if_missing('evaluation.status', upstream_status, status),
            if_missing('evaluation.timestamp', evaluation ->> 'timestamp', submitted_at),
            if_missing('evaluation.environment.hardware', hardware, true),
            if_malformed('latency_ms', given_latency, latency_ms),
            case
                when operation not in (select operation from definitions)
                    then rejected('UNKNOWN_DEFINITION', 'no definition is named ' || operation)
            end
        ) as rejection
    from typed
)

from with_repeats_rejected('judged')
