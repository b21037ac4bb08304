-- Every line of every export. A correction takes over the key of the run that it supersedes, which stays, withdrawn.
-- rejects: a line that is malformed or repeated, or whose digests do not work out
with runs as (
    select
        record_id, id, natural_key, rejection, fields ->> 'supersedesId' as supersedes,
        fields ->> 'retractedAt' as retracted
    from (select record_id, id, natural_key, rejection, fields from run_lines
        union all select record_id, id, natural_key, rejection, fields from serving_lines)
),

placed as (
    select
        record_id, version_id, last_version_id, table_name as part, runs.id, natural_key, supersedes, retracted,
        coalesce(runs.rejection, lines.rejection) as rejection
    from lines left join runs using (record_id)
),

-- What becomes of these depends on the other lines of each export, so they alone are taken export by export.
contested as (
    from placed
    where natural_key in (
        select natural_key from placed
        group by natural_key
        having min(id) <> max(id) or count(coalesce(supersedes, retracted)) > 0
            or bool_or(id in (select supersedes from placed where supersedes is not null))
    )
),

in_exports as (
    select * exclude (position, place) replace (version_id as last_version_id)
    from in_each_version('contested') join (select version_id, loaded_at from versions) using (version_id)
),

superseded as (
    select distinct version_id, supersedes as id, true as is_superseded from in_exports where rejection is null
),

keyed as (
    select
        record_id, version_id, last_version_id, part, rejection,
        case when is_superseded or retracted is not null then
            min(loaded_at) filter (is_superseded or retracted is not null) over (partition by id)
        end as retracted_seen_at,
        case
            when dense_rank() over (
                partition by version_id, natural_key order by rejection is not null, is_superseded nulls first, id
            ) = 1 then natural_key
            else natural_key || '#' || id
        end as row_key
    from in_exports left join superseded using (version_id, id)
    union all
    select record_id, version_id, last_version_id, part, rejection, null, natural_key
    from placed anti join contested using (record_id)
)

from with_repeats_rejected('keyed')
