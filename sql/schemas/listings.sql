-- Each complete reading of a board's results from the source's configured address.
-- listed_at: When it was read.
-- lowest_id: For a listing that shows only its newest rows: it says nothing of a submission with a lower id.
-- oldest_at: Nor of an earlier one.
create table listings (
    source varchar not null, board varchar not null, listed_at timestamptz not null, lowest_id double,
    oldest_at timestamptz
);
