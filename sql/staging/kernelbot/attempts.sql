-- Each upstream row once, with its landed code. Its score, not its status, says whether it ranks.
with latest as (from latest_rows('submission_rows')),

-- Code from a private load never goes with a public row.
code as (
    select
        as_id(submission_id) as submission_id,
        is_private,
        unnest(
            arg_max(
                {'code_sha256': code_sha256, 'manifest_sha256': manifest_sha256, 'manifest_size': manifest_size},
                (last_version_id, record_id)
            )
        )
    from with_last_version('raw_code_links')
    group by 1, 2
),

-- A hacked submission loses its score and runner, and with them its rows' keys, so it is found by its id.
hacks as (
    select submission_id, is_private, min(loaded_at) as disqualified_seen_at
    from submission_rows join versions using (version_id)
    where upstream_status = 'hacked'
        and submission_id in (
            select submission_id from latest
            where submission_id in (select submission_id from latest where upstream_status = 'hacked')
            group by submission_id, is_private
            having arg_max(upstream_status = 'hacked', (last_seen_at, upstream_status = 'hacked'))
        )
    group by submission_id, is_private
),

gpus as (select distinct gpu from latest)

select
    row_key as attempt_key,
    source,
    boards.board,
    if(is_per_shape, coalesce(known.runner, gpu, case when run_id is not null then 'unknown' end), runner) as division,
    submission_id,
    mode,
    case
        when has_passed then 'passed'
        when not has_passed or upstream_status = 'failed' then 'failed'
        else 'unscored'
    end as status,
    upstream_status,
    submitted_at,
    coalesce(
        if(is_per_shape, per_shape_authors.author_key, 'kernelbot:user/' || user_id),
        case when author is null then 'kernelbot:submitter/' || submission_id end
    ) as author_key,
    author,
    score_seconds,
    score_seconds * 1e9 as latency_ns,
    coalesce(mode = 'leaderboard' and score_seconds is not null, false) as is_contending,
    disqualified_seen_at,
    case when disqualified_seen_at is not null then 'hacked' end as disqualification_reason,
    file_name,
    code_sha256,
    coalesce(code_sha256, 'kernelbot:code/' || code_id) as code_key,
    case when is_per_shape then json_strip_nulls(json_object('torch', torch, 'platform', platform)) end as labels,
    load_id, first_seen_at, last_seen_at, withdrawn_at, is_private,
    case when is_per_shape and mode = 'leaderboard' then ['kernelbot:' || submission_id || '/cases'] end as known_as,
    record_id, is_per_shape, runner, gpu, devices, has_log, manifest_sha256, manifest_size
from latest
join (select source, board_id, board from boards) as boards on boards.board_id = latest.leaderboard_id
left join with_known_gpu('gpus', 'known_gpus') using (gpu)
left join per_shape_authors using (submission_id)
left join code using (submission_id, is_private)
left join hacks using (submission_id, is_private)
