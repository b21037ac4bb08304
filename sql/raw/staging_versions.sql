-- Each origin that has runs. The runner fills it.
-- version: Changes whenever anything in its staging could.
create temp table staging_versions (origin varchar, version varchar);
