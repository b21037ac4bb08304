-- Each upstream's solution of each name. Where its files disagree, only the name is known.
with agreed as (
    select
        row_key, operation, implementation, upstream_id, is_private, is_held,
        max(last_version_id) as newest_version_id,
        list(input) as inputs,
        list(distinct {'language': language, 'symbol': symbol, 'files': files, 'entry': entry}) as contents,
        list(distinct author) filter (author is not null) as authors
    from last_in_upstream('solution_rows')
    group by all
)

select
    * exclude (contents, authors) rename (newest_version_id as last_version_id),
    len(contents) > 1 or coalesce(len(authors) > 1, false) as is_ambiguous,
    case when not is_ambiguous then authors[1] end as author,
    case when not is_ambiguous then contents[1] end as content
from agreed
