-- Each cohort's leader against the next author, and whether the gap is more than noise.
-- grain: comparison_key
-- run_key: The leading run.
-- next_run_key: The best run by another author. Null if there is none.
-- next_author: Its author.
-- next_value: Its value.
-- gap: How far the higher of the two values is above the lower: 0.05 is 5%.
-- repeat_noise: The noise measured from identical code (see cohort_noise).
-- reported_noise: The two runs' margins combined, as a share of the lower value. Null if they are missing or 0.
-- noise: The larger of the two or, where neither is known, default_noise().
-- verdict: within_noise or beyond_noise. It is unknown where there is no gap to judge.
with paired as (
    select
        leader.*, cohort_size, next_run_key, next.author as next_author, next.value as next_value, repeat_noise,
        noise_samples, noise_basis,
        if(leader.higher_is_better, next.value, leader.value) as lower_value,
        if(leader.higher_is_better, leader.value, next.value) / nullif(lower_value, 0) - 1 as gap,
        combined_margin(lower_value, leader.margin, next.margin) as reported_noise
    from cohort_bests
    join notable_runs as leader using (run_key, comparison_key)
    left join cohort_noise using (comparison_key)
    left join notable_runs as next on next.run_key = next_run_key
)

select
    comparison_key, source, board, division, operation, workload, gpu, cohort_size, run_key, submission_id, author_key,
    author, latency_ns, value, unit, next_run_key, next_author, next_value, gap, repeat_noise, reported_noise,
    coalesce(greatest(repeat_noise, reported_noise), case when gap is not null then default_noise() end) as noise,
    noise_verdict(gap, noise) as verdict,
    noise_samples, noise_basis
from paired
