-- Each content that an input has had, among the loads that are being staged. The runner fills it.
-- version_id: Counted from 1, in the order of landing.
-- previous_version_id: The same input's version before it, unless the input was gone in between.
-- history_id: Names the input's unbroken history: the first version that previous_version_id leads back to.
-- load_id: The load that brought it.
-- upstream_id: Only the loads of one upstream can withdraw each other's rows.
-- kind: What the source landed it as.
-- row_count: How many rows the ingest counted.
-- is_complete: False if it was read in part, and so withdraws nothing.
-- is_configured: Whether it came from the source's configured address.
-- loaded_at: When it landed.
-- ended_at: When a load that read the input completely found other content, or none.
-- note: What the source's fetch said of it, if anything.
create temp table versions (
    version_id integer, previous_version_id integer, history_id integer, load_id varchar, upstream_id varchar, input varchar,
    kind varchar, row_count bigint, is_complete boolean, is_configured boolean, is_private boolean,
    loaded_at timestamptz, last_seen_at timestamptz, ended_at timestamptz, note varchar
);
