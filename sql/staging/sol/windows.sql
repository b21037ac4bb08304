-- How far back each version of a listing reaches. The site lists only a kernel's newest 50 submissions, so a listing
-- of 50 is a window, and says nothing of what is older than its lowest_id or its oldest_at.
with numbered as (
    select *, row_number() over (order by upstream_id, input, version_id) as number from versions where kind = 'listing'
),

shown as (
    select
        unnest(range(first.number, last.number + 1)) as number, submission_id::double as id,
        coalesce(submitted_at, finished_at) as submitted_at
    from result_rows
    join numbered as first using (version_id)
    join numbered as last on last.version_id = last_version_id
),

reaches as (
    select
        number, min(id) as lowest_id, max(id) as highest_id, min(submitted_at) as oldest_at,
        max(submitted_at) as newest_at
    from shown
    group by number
)

select
    version_id, upstream_id, input, split_part(input, '/', 2) as kernel_id, is_complete, is_private, loaded_at, last_seen_at,
    highest_id, newest_at,
    row_count = 50 as is_window,
    if(is_window, coalesce(lowest_id, 'infinity'), '-infinity'::double) as lowest_id,
    if(is_window, coalesce(oldest_at, 'infinity'), '-infinity'::timestamptz) as oldest_at,
    case when version_id = max(version_id) over (partition by history_id) then ended_at end as gone_at
from numbered left join reaches using (number)
