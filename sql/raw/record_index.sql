-- A source's record index, in cache/records. A record is one row of an input for as long as its content stays the same
-- from version to version, so a row that a thousand loads repeat is held once.
-- record_id is the version that brought the record, times 2^32, plus its position there, counted from 1.

-- The versions that are in the index. `identity` tells whether raw still has the same ones.
create table indexed_versions (version_id integer, identity varchar);

-- The records of documents. Those of tables are in rows_<kind>, with the source's columns, except that the first
-- version of a Parquet file is read where it lies in raw.
create table texts (record_id bigint, kind varchar, text varchar using compression zstd);
-- A staging model with `materialize: indexed` has its table here too. It reads new_records: record_id, input, kind and
-- record.

-- Where in its document a record first stood, such as `line 7`.
create table places (record_id bigint, place varchar);

-- The first version that no longer had the record.
create table endings (record_id bigint, version_id integer);

-- Where a record stood from this version on, if that changed.
create table moves (record_id bigint, version_id integer, position integer, place varchar);

-- The ranks that a board entry has had: from version_id until just before until_version_id.
create table past_ranks (record_id bigint, rank integer, version_id integer, until_version_id integer);

-- The records of each document's newest version, which the next one is compared with.
create table latest_records (
    history_id integer, content_hash bigint, record_id bigint, position integer, place varchar, rank integer,
    ranked_since integer
);
