-- The timings that beat their GPU's peak, by who timed what where.
select
    source, gpu, coalesce(library, project, author) as maker, version, operation, count(*) as timings,
    count(*) filter (is_eligible) as ranked, max(share_of_peak) as worst,
    arg_max(timing_key, coalesce(share_of_peak, 0)) as timing_key, bool_or(is_private) as is_private
from timings
where beats_peak and withdrawn_at is null and list_contains($sources::varchar[], source)
group by all
order by timings desc, timing_key
limit $most
