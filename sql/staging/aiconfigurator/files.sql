-- What the folder and the note say of each version of a table, and whether it repeats another table's times.
-- copy_of: The table that it repeats, and still does as long as this version lasts. The original is the one whose rows
--   agree most with their folder.
with named as (
    select
        version_id, history_id, upstream_id, input, loaded_at, coalesce(ended_at, 'infinity') as ended_at,
        string_split(input, '/') as parts, note::json as said,
        regexp_replace(parts[-1], '_perf\.parquet$', '') as table_name,
        parts[-5] as system, parts[-3] as folder_framework, parts[-2] as folder_version, said ->> 'times' as times
    from versions
),

judged as (
    select *, (
        ((said ->> 'device') is distinct from folder_device)::integer
            + (lower(said ->> 'framework') is distinct from folder_framework)::integer
            + ((said ->> 'version') is distinct from folder_version)::integer,
        -- Not the order in which GPUs were added, nor that in which equal rows were written again.
        system, min(loaded_at) over (partition by history_id, times), input
    ) as doubt
    from named left join aiconfigurator_systems using (system)
),

copies as (
    select copy.version_id, arg_min(original.input, original.doubt) as copy_of
    from judged as copy join judged as original using (upstream_id, table_name, times)
    where original.doubt < copy.doubt and original.history_id <> copy.history_id
        and original.loaded_at < copy.ended_at and copy.ended_at <= original.ended_at
    group by copy.version_id
)

select
    version_id, table_name, folder_device, folder_framework, folder_version, copy_of,
    max(version_id) over (partition by history_id) as newest_version_id,
    case
        when table_name in ('gdn', 'gdr', 'kda', 'mamba2') then 'linear_attention'
        when regexp_matches(table_name, '_module$|^wideep_(?:context_|generation_)?(mla|mlp|moe)$') then 'layer'
    end as other_family,
    as_time(said ->> 'collected_at') as collected_at,
    case
        when as_flag(said ->> 'is_legacy') then 'From a legacy table, which may have been timed in another way.'
    end as file_caveat
from judged left join copies using (version_id)
