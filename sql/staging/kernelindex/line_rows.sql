-- Every line of every export. A correction takes over the key of the run that it supersedes, which stays, withdrawn.
with runs as (
    select
        text_id, id, natural_key, rejection, fields ->> 'supersedesId' as supersedes,
        fields ->> 'retractedAt' as retracted
    from (select text_id, id, natural_key, rejection, fields from run_lines
        union all select text_id, id, natural_key, rejection, fields from serving_lines)
),

placed as (
    select
        version_id, position, concat_ws(', ', input, place, table_name) as locator, text_id, loaded_at,
        runs.id, natural_key, supersedes, retracted,
        coalesce(runs.rejection, lines.rejection) as rejection
    from raw_places join versions using (version_id) join lines using (text_id) left join runs using (text_id)
),

superseded as (select distinct version_id, supersedes as id, true as is_superseded from placed where rejection is null),

keyed as (
    select
        placed.* exclude (supersedes, retracted, loaded_at),
        case when is_superseded or retracted is not null then
            min(loaded_at) filter (is_superseded or retracted is not null) over (partition by id)
        end as retracted_seen_at,
        case
            when dense_rank() over (
                partition by version_id, natural_key order by rejection is not null, is_superseded nulls first, id
            ) = 1 then natural_key
            else natural_key || '#' || id
        end as row_key
    from placed left join superseded using (version_id, id)
)

from with_repeats_rejected('keyed')
