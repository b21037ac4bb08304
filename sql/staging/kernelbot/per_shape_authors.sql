-- Per-shape user ids are redrawn at every export, so an author is known by their lowest submission id.
with appearances as (
    select distinct user_id::hugeint as lowest, submission_id::hugeint as submission
    from submission_rows
    where is_per_shape and user_id is not null and submission_id is not null
),

-- The key outlives the removal of that first submission, because the author's other ones remember it.
ever as (select *, min(lowest) over (partition by submission) as lowest_ever from appearances),

authors as (select *, min(lowest_ever) over (partition by lowest) as author from ever)

select submission::varchar as submission_id, 'kernelbot:submitter/' || min(author) as author_key
from authors
group by submission
