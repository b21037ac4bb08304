-- Every listed submission and every board entry, in every version. Reference rows are bounds, not results.
with listed as (
    select
        version_id, kind, input,
        position + number as position,
        format('{}, page {}, item {}', input, (position >> 32) + 1, number) as locator,
        item,
        item ->> 'id' as given_id,
        item ->> 'gpu_type' as gpu_type,
        item ->> 'evaluation_stack_version' as stack
    from raw_records, unnest(elements(record -> '$.data.submissions')) with ordinality as page(item, number)
    where kind = 'listing'
    -- New rows push old ones onto the next page.
    qualify as_id(given_id) is null
        or row_number() over (
            partition by version_id, as_id(given_id) order by raw_records.position desc, number desc
        ) = 1
),

ranked as (
    select
        version_id, kind, input,
        number as position,
        format('{}, item {}', input, number) as locator,
        item,
        item ->> 'submission_id' as given_id,
        coalesce(record ->> '$.data.gpu_type', url_decode(split_part(input, '/', 3))) as gpu_type,
        coalesce(record ->> '$.data.evaluation_stack_version', url_decode(split_part(input, '/', 4))) as stack
    from raw_records, unnest(elements(record -> '$.data.rankings')) with ordinality as board(item, number)
    where kind = 'board' and (item ->> 'is_reference') is distinct from 'true'
),

typed as (
    select
        *,
        kind = 'listing' as is_listed,
        split_part(input, '/', 2) as kernel_id,
        as_id(given_id) as submission_id,
        as_id(item ->> 'user_id') as user_id,
        item ->> 'username' as author,
        if(is_listed, item ->> 'status', 'COMPLETED') as upstream_status,
        if(is_listed, as_flag(item ->> 'is_correct'), true) as is_correct,
        coalesce(as_flag(item ->> 'is_disqualified'), false) as is_disqualified,
        as_count(item ->> 'rank') as rank,
        as_amount(item ->> 'latency_ms') as latency_ms,
        as_number(item ->> 'sol_score') as sol_score,
        as_number(item ->> 'avg_speedup') as speedup,
        as_count(item ->> 'fast_1_count') as cases_faster,
        as_count(item ->> 'fast_1_total') as cases_total,
        as_time(item ->> 'submitted_at') as submitted_at,
        as_time(item ->> 'finished_at') as finished_at
    from (from listed union all by name from ranked)
),

judged as (
    select
        typed.* exclude (given_id, kind, input),
        -- A board's submission id repeats across kernels, so it is no key alone.
        if(is_listed, 'sol:' || submission_id,
            concat_ws('/', 'sol:board', kernel_id, gpu_type, stack, user_id, submission_id)) as row_key,
        coalesce(
            if_not_object(item),
            if_missing(if(is_listed, 'id', 'submission_id'), given_id, submission_id),
            if_missing('user_id', item ->> 'user_id', user_id),
            if_missing('status', upstream_status, nullif(snake_case(upstream_status), '')),
            if_missing('gpu_type', gpu_type, as_name(gpu_type)),
            if_missing('evaluation_stack_version', stack, as_name(stack)),
            if_malformed('finished_at', item ->> 'finished_at', finished_at),
            if_malformed('submitted_at', item ->> 'submitted_at', submitted_at),
            if_missing('submitted_at', coalesce(finished_at, submitted_at), true),
            if_malformed('latency_ms', item ->> 'latency_ms', latency_ms),
            if_malformed('sol_score', item ->> 'sol_score', sol_score),
            if_malformed('is_correct', item ->> 'is_correct', is_correct),
            if_malformed('is_disqualified', item ->> 'is_disqualified', as_flag(item ->> 'is_disqualified')),
            case when not is_listed then if_missing('latency_ms', latency_ms, true) end,
            case
                when kernels.kernel_id is null
                    then rejected('UNKNOWN_KERNEL', 'no sound definition of its kernel was landed')
            end
        ) as rejection
    from typed left join kernels using (kernel_id)
)

from with_repeats_rejected('judged')
