-- Each run that led its cohort: the first eligible one, then every strictly better value, by today's eligibility.
-- grain: run_key
-- previous_run_key: The record that it beat. Null for a cohort's first run.
-- previous_value: That record's value.
-- kind: first_run; same_code, where identical code beat itself; other_provider, where nobody competes and another
--   provider's kernel was measured beside it; or improvement.
-- gain: The improvement, as a share of the previous value: 0.25 is 25% lower, or higher where that is better.
-- set_at: When it was measured.
-- beaten_at: When the next record was. Null while it stands.
-- stood_days: How long it stood. Null while it does.
select
    comparison_key, run_key, run_digest, previous_run_key, source, board, division, workload, gpu, submission_id,
    author_key, author, latency_ns, value, unit,
    cost_of(previous_cost, higher_is_better) as previous_value,
    case
        when previous_run_key is null then 'first_run'
        when is_same_code then 'same_code'
        when not is_same_author and ranking_rule is null then 'other_provider'
        else 'improvement'
    end as kind,
    cost_of(1 - value / nullif(previous_value, 0), higher_is_better) as gain,
    observed_at as set_at,
    beaten_at,
    (epoch(beaten_at) - epoch(observed_at)) / 86400 as stood_days,
    first_seen_at
from record_steps join notable_runs using (run_key)
left join (select source, board, ranking_rule from dim_boards) using (source, board)
