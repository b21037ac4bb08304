-- FlashInfer's traces name their definition and solution, and one name can come from several files and addresses.

-- Takes row_key, last_version_id and rejection. Adds upstream, input, is_private and is_held. For each key and upstream, gives
-- the sound rows that hold, or else the last ones that did.
create temp macro last_in_upstream(rows) as table
    select _rows.*, upstream_id, input, is_private, ended_at is null as is_held
    from query_table(rows) as _rows join versions on versions.version_id = last_version_id
    where rejection is null
    qualify coalesce(ended_at, 'infinity') = max(coalesce(ended_at, 'infinity')) over (partition by row_key, upstream_id);

-- Takes row_key, upstream, is_private, is_held and last_version_id, once for each key and upstream. Gives the row that the
-- traces of each `trace_upstream_id` use: one as public or private as they are, from their own upstream if it has one, else the
-- newest.
create temp macro nearest_to_each_upstream(rows) as table
    select _rows.*, _upstreams.upstream_id as trace_upstream_id, _upstreams.is_private as is_trace_private
    from query_table(rows) as _rows, (select distinct upstream_id, is_private from versions) as _upstreams
    qualify row_number() over (
        partition by row_key, _upstreams.upstream_id
        order by _rows.is_private <> _upstreams.is_private, _rows.upstream_id <> _upstreams.upstream_id, not is_held, last_version_id desc
    ) = 1;
