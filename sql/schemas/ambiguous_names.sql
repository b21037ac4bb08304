-- Names that several inputs now give different contents, so that a run which uses one is credited to none of them.
-- name: The name.
-- inputs: Those inputs, for people to read.
create table ambiguous_names (
    name varchar not null, inputs varchar not null
);
