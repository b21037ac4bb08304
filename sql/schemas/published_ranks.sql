-- The ranks that those entries have had: usually all of raw_ranks.
-- rank: The place that the site gave.
-- version_id: The first version that gave it.
-- until_version_id: The first that no longer did. Null while it holds.
create table published_ranks (
    record_id bigint, rank integer, version_id integer, until_version_id integer
);
