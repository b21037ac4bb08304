-- For each origin, a text that changes whenever its rows in a table partitioned by origin could.
-- Such a model may read only its origin's staging and the tables that are hashed here.
-- materialize: scratch
with effects as (
    select origin, attempt_key as effect from duplicate_attempts
    union all
    select origin, concat_ws(' ', run_key, first_key, first_seen_at) from inherited_keys
)

select origin, concat(version, '/', md5(string_agg(effect, chr(10) order by effect))) as version, 0 as row_count
from staging_versions left join effects using (origin)
group by origin, version
