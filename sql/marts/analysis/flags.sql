-- Reasons to look twice at a run. A flag accuses nobody and changes no rank.
-- grain: run_key, flag
-- materialize: view
-- flag: beats_bound, far_ahead, after_deadline, earlier_harness, failed_sibling, secret_or_removed or
--   operation_mismatch.
-- explanation: A sentence with the numbers.
with beats_bound as (
    select run_key, attempt_key, 'beats_bound' as flag, format(
        '{} is below the {} of {}.', readable_ns(in_ns(value, unit)),
        replace(regexp_replace(bound_method, '.*_published$', 'published bound'), '_', ' '),
        readable_ns(bound_ns)
    ) as explanation
    from fact_runs
    join (
        select comparison_key, unit, work_bound_ns as bound_ns, bound_method
        from cohort_bounds join dim_cohorts using (comparison_key)
    ) using (comparison_key)
    where status = 'passed' and in_ns(value, unit) < bound_ns
),

far_ahead as (
    select run_key, attempt_key, 'far_ahead', format(
        '{} is {:.1f} times as fast as the next author''s {}.',
        readable_ns(latency_ns), gap + 1, readable_ns(in_ns(next_value, unit)))
    from leads join fact_runs using (run_key)
    -- Where nobody competes, a fused kernel beside a naive one is routine.
    join dim_boards on dim_boards.source = leads.source and dim_boards.board = leads.board and ranking_rule is not null
    where next_value >= 2 * leads.value and latency_ns is not null
),

failures as (
    select source, board, division, submission_id, string_agg(distinct mode, ' and ' order by mode) as failed_modes
    from fact_attempts
    where is_failure(status) and withdrawn_at is null and submission_id is not null
    group by source, board, division, submission_id
),

doubtful_attempts as (
    select attempt_key, 'after_deadline' as flag, format(
        'Submitted {}, {:.1f} hours after the deadline of {}.',
        readable_time(submitted_at), (epoch(submitted_at) - epoch(deadline)) / 3600, readable_time(deadline)
    ) as explanation
    from fact_attempts join dim_boards using (source, board)
    where submitted_at > deadline
    union all
    select attempt_key, 'earlier_harness', format(
        'Submitted {}, in period {} of {}: the board''s harness or cases last changed {} ({}).',
        readable_time(submitted_at), fact_attempts.harness_period, last.harness_period, readable_time(started_at),
        change
    )
    from fact_attempts join dim_harness_periods as last using (source, board)
    where last.ended_at is null and fact_attempts.harness_period < last.harness_period
    union all
    select attempt_key, 'failed_sibling', format(
        'The submission also has a failed {} run on {}. If that run was secret, the site hides this score.',
        coalesce(failed_modes, 'other'), division
    )
    from fact_attempts join failures using (source, board, division, submission_id)
    where is_contending and status = 'passed'
    union all
    select attempt_key, 'secret_or_removed', format(
        'The site shows no score as good as {} for its author, so the run was secret or has been removed.',
        readable_ns(latency_ns)
    )
    from fact_attempts
    where ineligible_reason = 'SECRET_OR_REMOVED'
),

operation_mismatch as (
    select run_key, attempt_key, 'operation_mismatch', format(
        'The implementation declares the operation {} ({}…), but it ran on {} ({}…).',
        coalesce(declared.operation, 'unknown'), left(implementations.operation_digest, 15),
        cohorts.operation, left(cohorts.operation_digest, 15)
    )
    from fact_runs
    join dim_cohorts as cohorts using (comparison_key)
    join dim_implementations as implementations using (implementation_digest)
    left join dim_operations as declared on declared.operation_digest = implementations.operation_digest
    where implementations.operation_digest <> cohorts.operation_digest
)

select run_key, flag, explanation, source, board, division, submission_id, author, attempt_key
from (
    from beats_bound
    union all from far_ahead
    union all select run_key, attempt_key, flag, explanation from fact_runs join doubtful_attempts using (attempt_key)
    union all from operation_mismatch
)
join fact_attempts using (attempt_key)
