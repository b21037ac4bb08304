-- What each load found of each input that was not unchanged.
-- version_id: Null unless the state is changed.
-- state: changed, gone or not_read.
-- note: Why it was not read.
-- rows_landed: How many rows the ingest counted.
-- previous_version_id: The input's version before it.
-- ended_at: When a load found other content, or none.
create table inputs (
    version_id integer, load_id varchar, input varchar, state varchar, note varchar, rows_landed bigint,
    previous_version_id integer, last_seen_at timestamptz, ended_at timestamptz
);
