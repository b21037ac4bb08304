-- Each upstream row once, with its landed code. Its score, not its status, says whether it ranks.
-- fills: attempts
-- keeps: record_id, is_per_shape, runner, gpu, devices, has_log, manifest_sha256, manifest_size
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

-- A row too malformed to have a key is still upstream, and may be any of its submission's.
keyless as (
    select distinct submission_id, is_private, true as has_keyless_row
    from submission_rows join versions on versions.version_id = last_version_id
    where row_key is null and ended_at is null
),

configs as (select distinct leaderboard_id, gpu, devices from latest where is_per_shape),

-- A per-shape row names no runner. Its board's list tells it where only one fits the GPU; else the row's count does.
divisions as (
    select
        leaderboard_id, gpu, devices,
        list_filter(
            runners, lambda label: known.runner is null or regexp_replace(label, 'x\d+$', '') = known.runner
        ) as fitting,
        coalesce(
            case when len(fitting) = 1 then fitting[1] end, runner_label(coalesce(known.runner, gpu), devices)
        ) as per_shape_division
    from with_known_gpu('configs', 'known_gpus') join boards on board_id = leaderboard_id
)

select
    row_key as attempt_key,
    source,
    boards.board,
    case
        when not is_per_shape then runner
        when run_id is not null or latest.gpu is not null then coalesce(per_shape_division, 'unknown')
    end as division,
    submission_id,
    mode,
    -- The upstream's `failed` only means that no ranked run finished: passing tests get it too.
    case when has_passed then 'passed' when not has_passed then 'failed' else 'unscored' end as status,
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
    is_per_shape as counts_for_failure_rate,
    true as answers_to_site,
    is_per_shape as may_be_secret,
    (is_per_shape or score_seconds is not null)
        and not coalesce(regexp_full_match(mode, 'test|benchmark|leaderboard|profile(\.\d+)?'), score_seconds is null)
        as has_unknown_mode,
    disqualified_seen_at,
    case when disqualified_seen_at is not null then 'hacked' end as disqualification_reason,
    file_name, error_text,
    code_sha256,
    coalesce(code_sha256, 'kernelbot:code/' || code_id) as code_key,
    case when is_per_shape then json_strip_nulls(json_object('torch', torch, 'platform', platform)) end as labels,
    load_id, first_seen_at, last_seen_at, is_private,
    case when has_keyless_row is null then withdrawn_at end as withdrawn_at,
    case when is_per_shape and mode = 'leaderboard' then ['kernelbot:' || submission_id || '/cases'] end as known_as,
    record_id, is_per_shape, runner, latest.gpu, latest.devices, has_log, manifest_sha256, manifest_size
from latest
join (select source, board_id, board from boards) as boards on boards.board_id = latest.leaderboard_id
left join divisions
    on divisions.leaderboard_id = latest.leaderboard_id and divisions.gpu is not distinct from latest.gpu
    and divisions.devices is not distinct from latest.devices
left join per_shape_authors using (submission_id)
left join code using (submission_id, is_private)
left join hacks using (submission_id, is_private)
left join keyless using (submission_id, is_private)
