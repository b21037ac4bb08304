-- Stands in for intermediate/former_keys/renamed_keys.sql. Only a build can work out former keys, so this has none.
-- materialize: internal macro
-- parameters: keys
select null::varchar as former_key, null::varchar as timing_key where false
