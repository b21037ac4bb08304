-- The loads that were staged.
-- loaded_at: When it landed.
-- address: Where it came from.
-- lane: Loads of one lane describe one upstream.
-- unchanged: The inputs that it found as they were.
create table loads (
    load_id varchar, loaded_at timestamptz, address varchar, lane varchar, is_private boolean, unchanged varchar[]
);
