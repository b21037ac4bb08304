-- Our standings beside the latest published ones, for each division that a site shows.
-- grain: source, board, division, author_key
-- materialize: view
-- rank: Our place for the author.
-- published_rank: The site's place. An author whom it lists twice gets the better one.
-- submission_id: Our best submission of theirs.
-- published_submission_id: The site's.
-- latency_ns: Our time, in nanoseconds.
-- published_latency_ns: The site's, in nanoseconds.
-- difference: Null where they agree; else only_ours, only_published, result or rank.
with published as (
    from fact_published_standings
    where is_current
    qualify row_number() over (partition by source, board, division, author_key order by rank) = 1
),

ours as (from standings semi join published using (source, board, division))

select
    source, board, division, author_key, coalesce(ours.author, published.author) as author,
    ours.rank, published.rank as published_rank,
    ours.submission_id, published.submission_id as published_submission_id,
    ours.latency_ns, published.latency_ns as published_latency_ns,
    case
        when published.rank is null then 'only_ours'
        when ours.rank is null then 'only_published'
        when abs(ours.latency_ns - published.latency_ns) > 1e-9 * ours.latency_ns then 'result'
        when ours.rank <> published.rank then 'rank'
    end as difference
from ours full join published using (source, board, division, author_key)
