-- Each listed submission and board entry once. One that left its listing is withdrawn only by a reading that reached
-- back to it; `has_slid_out` marks the others.
with latest as (from latest_rows('result_rows')),

readings as (
    select upstream_id, input, version_id, loaded_at as read_at, lowest_id, oldest_at from windows where is_complete
    union all
    select upstream_id, input, version_id + 0.5, gone_at, '-infinity'::double, '-infinity'::timestamptz
    from windows
    where gone_at is not null
),

-- Nearly every row is older than all later readings, which this finds without pairing it with each of them.
later_reaches as (
    select windows.upstream_id, windows.input, windows.version_id as last_version_id, reach
    from windows
    asof join (
        select upstream_id, input, version_id, min(lowest_id) over (partition by upstream_id, input order by version_id desc) as reach
        from readings
    ) as later on later.upstream_id = windows.upstream_id and later.input = windows.input and windows.version_id < later.version_id
),

removals as (
    select row_key, min(read_at) as removed_at
    from (
        select row_key, upstream_id, input, last_version_id, submission_id, coalesce(submitted_at, finished_at) as submitted_at
        from latest join later_reaches using (last_version_id)
        where withdrawn_at is not null and submission_id::double > reach
    )
    join readings using (upstream_id, input)
    where version_id > last_version_id and submission_id::double > lowest_id and submitted_at >= oldest_at
    group by row_key
)

select
    latest.* exclude (rejection) replace (
        case
            when not is_listed then withdrawn_at when removed_at is not null then greatest(withdrawn_at, removed_at)
        end as withdrawn_at
    ),
    is_listed and latest.withdrawn_at is not null and removed_at is null as has_slid_out,
    gpu_type || ' ' || stack as division
from latest left join removals using (row_key)
