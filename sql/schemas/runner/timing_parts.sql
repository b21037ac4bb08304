-- How many of timing_rows each input's history gave to each group, so that a build need not read them to see a change.
-- made_from: From a model that fills timings: the hash of the input's history that it was made from.
-- group_id: As in timing_rows.
-- row_count: How many rows.
create table timing_parts (
    made_from ubigint, group_id bigint, row_count bigint
);
