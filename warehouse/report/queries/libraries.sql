-- What each source of timings covers, by family.
select
    source, case when list_contains($families::varchar[], family) then family else 'other' end as family,
    sum(timings)::bigint as timings, list(distinct library order by library) as libraries,
    list(distinct gpu order by gpu) as gpus
from timing_coverage
where list_contains($sources::varchar[], source)
group by all
order by source, timings desc, family
