-- Every board, even one that nobody has attempted, with the words that the filter finds it by.
with measured as (
    select source, board, list(distinct gpu order by gpu) as gpus, max(headroom) as headroom from headroom group by all
),

families as (
    select source, operation as board, min(if(canonical_family = 'layer', family, canonical_family)) as family
    from (select distinct source, operation, operation_digest from dim_cohorts)
    join (select operation_digest, family, canonical_family from dim_operations) using (operation_digest)
    group by all
),

authors as (
    select source, board, author, min(rank) as best_rank, count(*) as attempts
    from fact_attempts left join (select attempt_key, rank from standings) using (attempt_key)
    group by all
),

named as (
    select source, board, list(author order by best_rank nulls last, attempts desc, author)[:$authors] as authors
    from authors
    group by all
)

select
    source, board as name, deadline, ranking_rule, ranked_by, attempt_count, failure_rate, is_private,
    coalesce(private_attempts, 0) as private_attempts, coalesce(gpus, []) as gpus, headroom,
    coalesce(authors, []) as authors, family
from dim_boards
left join failure_rates using (source, board)
left join (select source, board, count(*) as private_attempts from fact_attempts where is_private group by all)
    using (source, board)
left join measured using (source, board)
left join families using (source, board)
left join named using (source, board)
where list_contains($sources::varchar[], source)
order by source, lower(board), board
