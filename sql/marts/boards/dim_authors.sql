-- Each author, by their latest name. Per-shape KernelBot rows have no names, so those authors go by their key.
-- grain: author_key
-- name: The latest name that any origin gave.
-- is_model: Whether it is a language model, by a model-labelled list. Null where the source does not tell.
with attempts as (
    select
        coalesce(staged.author_key, attempt_authors.author_key) as author_key, source, author, precedence, submitted_at,
        origin, attempt_key
    from staged_attempts as staged left join attempt_authors using (origin, attempt_key)
),

names as (
    select author_key, author, min(precedence) as precedence, max(submitted_at) as used_at from attempts group by all
),

used as (select distinct author_key, source from attempts anti join duplicate_attempts using (origin, attempt_key))

select author_key, named.source, name, is_model
from (
    select
        author_key, source,
        coalesce(arg_max(author, (-precedence, used_at, author)), replace(split_part(author_key, ':', 2), '/', ' ')) as name
    from used join names using (author_key)
    group by author_key, source
) as named
left join model_authors on model_authors.source = named.source and regexp_full_match(name, pattern)
