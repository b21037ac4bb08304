-- Every submission, finished or not. A partly failed one still has a score, so only is_correct makes it a pass.
-- fills: attempts
-- keeps: kernel_id, gpu_type, stack, latency_ms, listed_score, speedup, cases_faster, cases_total, finished_at
select
    attempt_key, division, submission_id, mode, upstream_status, author, file_name,
    coalesce(submitted_at, finished_at) as submitted_at,
    standing_score, standing_score as sol_score,
    disqualified_seen_at, disqualification_reason, disqualified_at,
    load_id, first_seen_at, last_seen_at, withdrawn_at, submissions.is_private or kernels.is_private as is_private,
    kernel_id, gpu_type, stack, latency_ms, submissions.sol_score as listed_score, speedup, cases_faster, cases_total,
    finished_at,
    'sol' as source,
    board,
    'sol:user/' || user_id as author_key,
    case
        when upper(upstream_status) <> 'COMPLETED' then snake_case(upstream_status)
        when is_correct then 'passed'
        else 'incorrect'
    end as status,
    ns_from_ms(latency_ms) as latency_ns,
    standing_score is not null as is_contending,
    if(worker_id is null, '{}', json_object('worker', worker_id)) as labels,
    -- KernelIndex has no user ids, so it is matched by id or by name.
    [row_key, concat_ws('/', 'sol:named', board, division, author, latency_ns)] as known_as
from submissions join kernels using (kernel_id)
