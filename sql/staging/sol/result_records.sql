-- Each listed submission and board entry, typed.
-- materialize: indexed
with parsed as (
    select
        record_id, input,
        kind = 'listing' as is_listed,
        json_type(record, 'row') = 'OBJECT' as is_object,
        -- In one pass, since every `->>` parses the whole text again.
        unnest(from_json(record, '{
            "gpu_type": "varchar", "stack": "varchar",
            "row": {
                "id": "varchar", "submission_id": "varchar", "user_id": "varchar", "username": "varchar",
                "gpu_type": "varchar", "evaluation_stack_version": "varchar", "status": "varchar",
                "is_correct": "varchar", "is_disqualified": "varchar", "latency_ms": "varchar", "sol_score": "varchar",
                "avg_speedup": "varchar", "fast_1_count": "varchar", "fast_1_total": "varchar",
                "submitted_at": "varchar", "finished_at": "varchar", "submission_mode": "varchar",
                "disqualification_source": "varchar", "disqualification_reason": "varchar",
                "disqualified_at": "varchar", "original_filename": "varchar", "worker_id": "varchar"
            }
        }'))
    from new_records
    where kind in ('listing', 'board')
),

typed as (
    select
        record_id, is_listed, is_object,
        given,
        split_part(input, '/', 2) as kernel_id,
        if(is_listed, given.id, given.submission_id) as given_id,
        if(is_listed, given.gpu_type, coalesce(gpu_type, url_decode(split_part(input, '/', 3)))) as gpu_type,
        if(is_listed, given.evaluation_stack_version, coalesce(stack, url_decode(split_part(input, '/', 4)))) as stack,
        as_id(given_id) as submission_id,
        as_id(given.user_id) as user_id,
        given.username as author,
        if(is_listed, given.status, 'COMPLETED') as upstream_status,
        if(is_listed, as_flag(given.is_correct), true) as is_correct,
        coalesce(as_flag(given.is_disqualified), false) as is_disqualified,
        as_amount(given.latency_ms) as latency_ms,
        as_number(given.sol_score) as sol_score,
        as_number(given.avg_speedup) as speedup,
        as_count(given.fast_1_count) as cases_faster,
        as_count(given.fast_1_total) as cases_total,
        as_time(given.submitted_at) as submitted_at,
        as_time(given.finished_at) as finished_at,
        given.submission_mode as mode,
        nullif(
            concat_ws(': ', given.disqualification_source, given.disqualification_reason), ''
        ) as disqualification_reason,
        as_time(given.disqualified_at) as disqualified_at,
        given.original_filename as file_name,
        given.worker_id
    from (select * rename ("row" as given) from parsed)
)

select
    typed.* exclude (given, given_id, is_object),
    -- A board's submission id repeats across kernels, so it is no key alone.
    if(is_listed, 'sol:' || submission_id,
        concat_ws('/', 'sol:board', kernel_id, gpu_type, stack, user_id, submission_id)) as row_key,
    coalesce(
        case when not is_object then if_not_object('null') end,
        if_missing(if(is_listed, 'id', 'submission_id'), given_id, submission_id),
        if_missing('user_id', given.user_id, user_id),
        if_missing('status', upstream_status, nullif(regexp_matches(upstream_status, '[A-Za-z0-9]'), false)),
        if_missing('gpu_type', gpu_type, as_name(gpu_type)),
        if_missing('evaluation_stack_version', stack, as_name(stack)),
        if_malformed('finished_at', given.finished_at, finished_at),
        if_malformed('submitted_at', given.submitted_at, submitted_at),
        if_missing('submitted_at', coalesce(finished_at, submitted_at), true),
        if_malformed('latency_ms', given.latency_ms, latency_ms),
        if_malformed('sol_score', given.sol_score, sol_score),
        if_malformed('is_correct', given.is_correct, is_correct),
        if_malformed('is_disqualified', given.is_disqualified, as_flag(given.is_disqualified)),
        case when not is_listed then if_missing('latency_ms', latency_ms, true) end
    ) as rejection
from typed
