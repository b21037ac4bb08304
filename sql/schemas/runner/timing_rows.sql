-- Each sound row of the timings, as narrow as it can be. From timings/rows.sql.
-- made_from: From a model that fills timings: the hash of the input's history that it was made from.
-- group_id: Stands for its source, operation and environment. No cohort crosses one, so ranks are redone by group.
-- workload_id: Its row of timing_workloads.
-- config_id: Its row of timing_configs.
-- place: Where it stands in a document, such as line 7. Null in Parquet.
-- labels: Details outside the identity.
create table timing_rows (
    made_from ubigint, group_id bigint, workload_id bigint, config_id bigint,
    version_id integer, last_version_id integer, position integer, place varchar,
    value double, margin double, sample_count bigint, observed_at timestamptz, labels varchar
);
