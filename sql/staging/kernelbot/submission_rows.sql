-- Every row of both layouts. A per-shape row's user_id is that user's lowest submission id.
-- rejects: a row that is malformed or repeated
with both_layouts as (
    select *, false as is_per_shape from raw_flat
    union all by name
    select * exclude (cases, first_submission), first_submission as user_id, true as is_per_shape from raw_per_shape
),

spoilt as (
    select record_id, string_agg(problem, '; ' order by case_index) as problems
    from cases
    where problem is not null
    group by record_id
),

typed as (
    select
        record_id, version_id, last_version_id,
        is_per_shape,
        as_id(raw.submission_id) as submission_id,
        as_id(raw.leaderboard_id) as leaderboard_id,
        as_id(unless_nan(raw.run_id)) as run_id,
        as_name(problem_name) as problem_name,
        coalesce(as_id(raw.user_id), as_name(raw.user_id)) as user_id,
        as_name(user_name) as author,
        as_time(submission_time) as submitted_at,
        as_amount(score) as score_seconds,
        unless_nan(score) is not null as has_score,
        unless_nan(raw.run_id) is not null as has_run,
        as_flag(passed) as has_passed,
        as_name(raw.runner) as runner,
        as_id(code_id) as code_id,
        as_name(gpu) as gpu,
        as_count(device_count) as devices,
        has_log, error_text,
        status as upstream_status, mode, file_name, torch, platform,
        coalesce(
            if_missing('submission_id', raw.submission_id, as_id(raw.submission_id)),
            if_missing('leaderboard_id', raw.leaderboard_id, as_id(raw.leaderboard_id)),
            if_missing('submission_time', submission_time, submitted_at),
            if_malformed('run_id', unless_nan(raw.run_id), as_id(raw.run_id)),
            if_malformed('score', unless_nan(score), score_seconds),
            if_malformed('passed', passed, has_passed),
            case
                when not is_per_shape and score_seconds is not null then if_missing('runner', as_name(raw.runner), true)
            end,
            case
                when problems is not null then rejected('PARTLY_MALFORMED', problems || '; its other cases were loaded')
            end
        ) as rejection
    from with_last_version('both_layouts') as raw
    left join spoilt using (record_id)
),

-- A malformed score leaves the key as it was. A malformed run id or runner leaves none.
keyed as (
    select *, 'kernelbot:' || submission_id || case
        when is_per_shape then if(has_run, '/run/' || run_id, '/unscored')
        when not has_score then concat('/unscored', '/' || runner)
        else '/' || runner
    end as row_key
    from typed
)

from with_repeats_rejected('keyed')
