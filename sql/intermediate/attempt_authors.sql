-- Keys for attempts that came with only a name: their submission's, else that name's one key on the board, else the
-- name.
-- materialize: scratch
with unkeyed as (
    select origin, attempt_key, source, board, submission_id, author from staged_attempts where author_key is null
),

keyed as not materialized (from staged_attempts where author_key is not null),

by_submission as (
    select
        unkeyed.origin, unkeyed.attempt_key, source, board, unkeyed.author,
        arg_min(author_key, (precedence, author_key)) as author_key
    from keyed join unkeyed using (source, board, submission_id)
    group by all
),

by_name as (
    select source, board, author, min(author_key) as author_key
    from (
        select source, board, author, author_key, precedence from keyed semi join unkeyed using (source, board, author)
        qualify precedence = min(precedence) over (partition by source, board, author)
        union all by name
        select source, board, author, author_key from by_submission
    )
    group by all
    having count(distinct author_key) = 1
)

select
    origin, attempt_key,
    coalesce(
        by_submission.author_key, by_name.author_key,
        unkeyed.source || coalesce(':name/' || unkeyed.author, ':submitter/' || submission_id, ':unknown')
    ) as author_key
from unkeyed
left join by_name using (source, board, author)
left join by_submission using (origin, attempt_key)
