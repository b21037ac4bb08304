-- An author's steps from slower to faster code, for training: different code that was landed, in one harness period,
-- beyond the noise, both eligible, and neither flagged nor private. Read `duties` first.
-- grain: after_attempt_key
-- materialize: view
-- before_attempt_key: The author's last passing attempt before it in the division.
-- after_attempt_key: The faster attempt.
-- before_code_sha256: The slower code.
-- after_code_sha256: The faster code.
-- before_ns: The slower time, in nanoseconds.
-- after_ns: The faster time, in nanoseconds.
-- speedup: before_ns / after_ns.
-- noise: What the gain had to exceed: 0.05 is 5%. See cohort_noise.
-- board_group: Related boards, such as matmul and matmul_v2, share one.
-- split: train, validation or test. It follows from board_group alone, so it never changes.
-- duties: What the source's terms allow and ask.
with sound as (
    from fact_attempts anti join flags using (attempt_key)
    where is_eligible and not is_private and code_sha256 is not null
),

-- An attempt that is one run has its cohort's noise. One of many cases has its runner's.
own_noise as (
    select attempt_key, max(repeat_noise) as repeat_noise
    from fact_runs join cohort_noise using (comparison_key)
    where case_index is null
    group by attempt_key
),

steps as (
    select
        after.source, after.board, after.division, after.author_key, after.author, after.submitted_at,
        after.harness_period, before.attempt_key as before_attempt_key, after.attempt_key as after_attempt_key,
        before.code_sha256 as before_code_sha256, after.code_sha256 as after_code_sha256,
        before.latency_ns as before_ns, after.latency_ns as after_ns, before.latency_ns / after.latency_ns as speedup,
        coalesce(own_noise.repeat_noise, runners.repeat_noise) as noise, step.licence, step.attribution, step.rights as duties
    from author_attempts as step
    join sound as after on after.attempt_key = step.attempt_key
    join sound as before on before.attempt_key = step.previous_attempt_key
    left join own_noise on own_noise.attempt_key = after.attempt_key
    left join build.runner_noise as runners on runners.source = after.source and runners.division = after.division
    where step.outcome = 'improved' and step.licence <> 'unknown' and before.code_sha256 <> after.code_sha256
        and before.harness_period is not distinct from after.harness_period
),

-- If the slower code has been as fast at another time, the step shows the machine and not the code.
extremes as (
    select source, board, division, harness_period, code_sha256, min(latency_ns) as best_ns, median(latency_ns) as usual_ns
    from fact_attempts
    where is_eligible and not is_private and code_sha256 is not null
    group by all
),

kept as (
    select steps.*, board_group_of(steps.board) as board_group
    from steps
    join extremes as slower on (slower.source, slower.board, slower.division, slower.harness_period, slower.code_sha256)
        is not distinct from (steps.source, steps.board, steps.division, steps.harness_period, before_code_sha256)
    join extremes as faster on (faster.source, faster.board, faster.division, faster.harness_period, faster.code_sha256)
        is not distinct from (steps.source, steps.board, steps.division, steps.harness_period, after_code_sha256)
    where speedup > 1 + noise and slower.best_ns > faster.usual_ns * (1 + noise)
    qualify row_number() over (
        partition by steps.source, steps.board, steps.division, before_code_sha256, after_code_sha256
        order by submitted_at, after_attempt_key
    ) = 1
)

select *, case ('0x' || left(md5(board_group), 4))::integer % 10 when 0 then 'test' when 1 then 'validation' else 'train' end as split
from kept
