-- A row of schemas/runner/timing_rows.sql for each sound row of `judged`, placed as in the last version that had it.
with moved as (
    select record_id, arg_max(position, version_id) as position, arg_max(place, version_id) as place
    from records.moves semi join batch_versions using (version_id)
    group by record_id
),

placed as (from records.places where record_id >> 32 in (select version_id from batch_versions))

select
    made_from, group_id, workload_id, config_id, version_id,
    coalesce(last_version_id, newest_version_id) as last_version_id,
    coalesce(moved.position, record_id & 4294967295) as position,
    coalesce(moved.place, placed.place) as place,
    scaled(value, scale) as value,
    scaled(margin, scale) as margin,
    sample_count,
    to_milliseconds(observed_at) as observed_at,
    case when labels is not null then nullif(json_strip_nulls(to_json(labels))::varchar, '{}') end as labels
from (select *, (record_id >> 32)::integer as version_id from judged where is_sound)
join batch_versions using (version_id)
join (select config_hash, config_id, group_id, scale from batch_configs) using (config_hash)
join workload_ids using (workload_hash)
left join raw_endings using (record_id)
left join moved using (record_id)
left join placed using (record_id)
