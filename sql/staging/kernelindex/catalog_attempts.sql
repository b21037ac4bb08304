-- The attempts behind the runs, named so that the measuring source's own copy can be found.
-- fills: attempts, boards
with runs as (
    select
        catalog_runs.*, author, file_name, code_key, kernelbot_user,
        -- Per-shape user ids hold only within one export of the dataset.
        min(submission_id::hugeint) over (partition by kernelbot_user, case_index is null) as lowest_submission
    from catalog_runs join implementations using (implementation_digest)
)

select
    attempt_key, source, board, division, submission_id, status, author, file_name, code_key, load_id, is_private,
    case when source = 'kernelbot' then 'leaderboard' end as mode,
    observed_at as submitted_at,
    case
        when source = 'kernelbot' and kernelbot_user is not null
            then if(
                case_index is null, 'kernelbot:user/' || kernelbot_user, 'kernelbot:submitter/' || lowest_submission
            )
    end as author_key,
    as_amount(metrics ->> 'leaderboard_score_s') as score_seconds,
    if(source = 'kernelbot', score_seconds * 1e9, in_ns(value, unit)) as latency_ns,
    sol_score,
    sol_score as standing_score,
    coalesce(score_seconds, sol_score) is not null as is_contending,
    -- Of FlashInfer's traces, it has the failed ones too.
    source = 'flashinfer' as counts_for_failure_rate,
    source not in ('sol', 'kernelbot') and value is not null as is_measured,
    source = 'kernelbot' as answers_to_site,
    case_index is not null as may_be_secret,
    case source when 'sol' then 'highest_sol_score' when 'kernelbot' then 'lowest_score' end as ranking_rule,
    fields -> '$.manifest.run.metadata.labels' as labels,
    min(first_seen_at) over (partition by attempt_key) as first_seen_at,
    max(last_seen_at) over (partition by attempt_key) as last_seen_at,
    withdrawn_at,
    case source
        when 'sol' then [natural_key, concat_ws('/', 'sol:named', board, division, author, latency_ns)]
        when 'kernelbot' then [natural_key, 'kernelbot:' || submission_id || '/cases']
    end as duplicate_of,
    source = 'liger' as yields_to_source,
    coalesce(as_time(fields ->> 'publishedAt'), observed_at) as vouched_at
from runs
qualify row_number() over (partition by attempt_key order by run_key) = 1
