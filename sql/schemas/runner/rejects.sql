-- From each model whose header has `rejects`: a row for each version that a rejected record is in.
-- version_id: That version.
-- reason: A code in upper case.
-- detail: What exactly is wrong.
-- made_from: From a model that fills timings: the hash of the input's history that it was made from.
create table rejects (
    version_id integer, position bigint, locator varchar, reason varchar, detail varchar, made_from ubigint
);
