-- The loads that were staged.
-- loaded_at: When it landed.
-- address: Where it came from.
-- upstream_id: Which upstream it describes.
-- unchanged: The inputs that it found as they were.
create table loads (
    load_id varchar, loaded_at timestamptz, address varchar, upstream_id varchar, is_private boolean, unchanged varchar[]
);
