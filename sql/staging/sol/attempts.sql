-- Every submission, finished or not. A partly failed one still has a score, so only is_correct makes it a pass.
select
    submissions.* replace (coalesce(submitted_at, finished_at) as submitted_at),
    'sol' as source,
    board,
    'sol:user/' || user_id as author_key,
    item ->> 'submission_mode' as mode,
    case
        when upper(upstream_status) <> 'COMPLETED' then snake_case(upstream_status)
        when is_correct then 'passed'
        else 'incorrect'
    end as status,
    ns_from_ms(latency_ms) as latency_ns,
    standing_score is not null as is_contending,
    nullif(
        concat_ws(': ', item ->> 'disqualification_source', item ->> 'disqualification_reason'), ''
    ) as disqualification_reason,
    as_time(item ->> 'disqualified_at') as disqualified_at,
    item ->> 'original_filename' as file_name,
    json_strip_nulls(json_object('worker', item ->> 'worker_id')) as labels,
    -- KernelIndex has no user ids, so it is matched by id or by name.
    [row_key, concat_ws('/', 'sol:named', board, division, author, latency_ns)] as known_as
from submissions join kernels using (kernel_id)
