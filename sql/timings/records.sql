-- Each record of `judged` once. One that gave both sound and rejected timings is reported, and its sound ones load.
with records as (
    select record_id, count(*) as timings, count(rejection) as refused, min(rejection) as rejection
    from judged semi join (from judged where not is_sound) using (record_id)
    group by record_id
    union all
    select distinct record_id, 1, 0, null from judged anti join (from judged where not is_sound) using (record_id)
)

select
    record_id, (record_id >> 32)::integer as version_id,
    case
        when refused = timings then rejection
        when refused > 0 then rejected('PARTLY_MALFORMED', rejection.detail || '; its other timings were loaded')
    end as rejection
from records
