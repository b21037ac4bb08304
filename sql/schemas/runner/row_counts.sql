-- From each model whose header has `rejects`.
-- version_id: The version that was read.
-- rows_read: How many of its records the model had.
-- made_from: From a model that fills timings: the hash of the input's history that it was made from.
create table row_counts (
    version_id integer, rows_read bigint, made_from ubigint
);
