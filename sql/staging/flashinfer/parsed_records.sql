-- Every record, classified by what it holds rather than by the folder that it is in. A trace is typed here, once.
-- materialize: indexed
with extracted as (
    select
        record_id, record,
        -- Together, since every `->>` parses the whole text again.
        json_extract_string(record, [
            '$.solution', '$.definition', '$.evaluation.status', '$.evaluation.timestamp',
            '$.evaluation.environment.hardware', '$.evaluation.environment.device', '$.evaluation.log',
            '$.evaluation.performance.latency_ms', '$.evaluation.performance.reference_latency_ms',
            '$.evaluation.performance.speedup_factor', '$.evaluation.correctness.max_absolute_error',
            '$.evaluation.correctness.max_relative_error'
        ]) as texts,
        json_extract(record, [
            '$.workload.axes', '$.workload.uuid', '$.workload.inputs', '$.evaluation.environment.libs',
            '$.evaluation.correctness'
        ]) as parts
    from new_records
),

typed as (
    select
        record_id, record,
        case
            when not coalesce(starts_with(record, '{'), false) then 'malformed'
            -- The mid-2025 format gives a workload an empty solution and evaluation, not null ones.
            when texts[1] <> '' then 'trace'
            when (record ->> 'evaluation') not in ('{}', '') then 'trace'
            when json_exists(record, 'workload') then 'workload'
            when json_exists(record, 'sources') and json_exists(record, 'definition') then 'solution'
            when json_exists(record, 'axes') and json_exists(record, 'name') then 'definition'
            else 'unrelated'
        end as class,
        as_name(texts[1]) as implementation,
        as_name(texts[2]) as operation,
        texts[3] as upstream_status,
        nullif(snake_case(upstream_status), '') as status,
        as_time(texts[4]) as submitted_at,
        as_name(coalesce(texts[5], texts[6])) as hardware,
        case when texts[7] <> '' then digest_of(texts[7]) end as log_digest,
        coalesce(starts_with(texts[7], 'Solution skipped'), false) as is_skipped,
        case when status <> 'passed' then shortened(texts[7]) end as error_text,
        as_amount(texts[8]) as latency_ms,
        -- 0 means that it was not measured.
        nullif(as_amount(texts[9]), 0) as reference_ms,
        nullif(as_amount(texts[10]), 0) as speedup,
        as_number(texts[11]) as max_absolute_error,
        as_number(texts[12]) as max_relative_error,
        coalesce(starts_with(parts[5], '{'), false) as has_correctness,
        parts[1] as axes, parts[2] as uuid, parts[3] as inputs, parts[4] as libraries,
        coalesce(regexp_full_match(axes, '\{("\w+":\d{1,15},?)*\}'), false) as has_plain_axes,
        coalesce(
            if_missing('definition', operation, true),
            if_missing('solution', implementation, true),
            case
                when not coalesce(starts_with(axes, '{'), false)
                    then if_missing('workload.axes', text_of(axes), null)
            end,
            case when not has_plain_axes then if_not_sizes('workload.axes', json_extract(axes, '$.*')) end,
            if_missing('evaluation.status', upstream_status, status),
            if_missing('evaluation.timestamp', texts[4], submitted_at),
            if_missing('evaluation.environment.hardware', hardware, true),
            if_malformed('latency_ms', unless_nan(texts[8]), latency_ms)
        ) as rejection
    from extracted
)

select
    * exclude (record, uuid, has_plain_axes),
    case when class <> 'trace' then record end as record,
    md5_number(concat(operation, chr(10), axes, chr(10), inputs)) as case_id,
    md5_number(concat(hardware, chr(10), libraries)) as machine_id,
    -- The key hashes one canonical array. Plain axes need only sorting.
    'flashinfer:' || left(sha256(lower_escapes(concat(
        (json_array(operation, implementation)::varchar)[:-2], ',',
        case when starts_with(uuid, '"') then uuid::varchar else canonical_json(coalesce(uuid, 'null')) end, ',',
        case when has_plain_axes then json_normalize(axes)::varchar else canonical_json(coalesce(axes, 'null')) end,
        ',',
        (json_array(hardware, epoch_us(submitted_at)::varchar)::varchar)[2:]
    ))), 24) as row_key
from typed
