-- A source's record index, in cache/records. A record is one row of an input for as long as its content stays the same
-- from version to version, so a row that a thousand loads repeat is held once.
-- record_id is the version that brought the record, times 2^32, plus its position there, counted from 1.

-- The versions that are in the index. `identity` tells whether raw still has the same ones.
create table indexed_versions (version_id integer, identity varchar);

-- The records of documents. A table's first version is read where it lies in raw; the rows that later versions bring
-- are in rows_<kind>.
create table texts (record_id bigint, kind varchar, place varchar, text varchar);
-- A staging model with `materialize: indexed` has its table here too. It reads new_records: record_id, input, kind and
-- record.

-- The first version that no longer had the record.
create table endings (record_id bigint, version_id integer);

-- Where a record stood from this version on, if that changed.
create table moves (record_id bigint, version_id integer, position integer, place varchar);

-- The ranks that a board entry has had: from version_id until just before until_version_id.
create table past_ranks (record_id bigint, rank integer, version_id integer, until_version_id integer);

-- The rows of each input's newest version, which the next one is compared with.
create table heads (
    chain_id integer, content_hash bigint, record_id bigint, position integer, place varchar, rank integer,
    ranked_since integer
);
