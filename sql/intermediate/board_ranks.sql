-- The ranks of board_entries. One new leader moves thousands of others, so these millions of rows are kept narrow.
-- materialize: internal
select origin, record_id, rank, version_id, until_version_id from staged_published_ranks
