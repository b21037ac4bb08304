-- Each kind of flag with its number of runs, and its first few submissions: those that lead, then those in the standings.
with shown as (
    select flags.*, is_private, leads.run_key is not null as is_leading, standings.rank
    from flags
    semi join (from dim_boards where list_contains($sources::varchar[], source)) using (source, board)
    join (select run_key, attempt_key as own_attempt from fact_runs) using (run_key)
    join (select attempt_key as own_attempt, is_private from fact_attempts) using (own_attempt)
    left join (select attempt_key as own_attempt, rank from standings) as standings using (own_attempt)
    left join (select run_key from leads) as leads on leads.run_key = flags.run_key
),

once as (
    select *, count(*) over (partition by flag) as run_count from shown
    qualify row_number() over (
        partition by flag, source, board, division, coalesce(submission_id, run_key) order by is_leading desc, run_key
    ) = 1
)

select flag, run_count, source, board, division, author, submission_id, explanation, is_private, rank
from once
qualify row_number() over (partition by flag order by rank nulls last, is_leading desc, run_key) <= $flags
order by run_count, flag, rank nulls last, is_leading desc, run_key
