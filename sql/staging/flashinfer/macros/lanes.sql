-- FlashInfer's traces name their definition and solution, and one name can come from several files and addresses.

-- Takes row_key, last_version_id and rejection. Adds lane, input, is_private and is_held. For each key and lane, gives
-- the sound rows that hold, or else the last ones that did.
create temp macro last_in_lane(rows) as table
    select _rows.*, lane, input, is_private, ended_at is null as is_held
    from query_table(rows) as _rows join versions on versions.version_id = last_version_id
    where rejection is null
    qualify coalesce(ended_at, 'infinity') = max(coalesce(ended_at, 'infinity')) over (partition by row_key, lane);

-- Takes row_key, lane, is_private, is_held and last_version_id, once for each key and lane. Gives the row that the
-- traces of each `trace_lane` use: one as public or private as they are, from their own lane if it has one, else the
-- newest.
create temp macro nearest_to_each_lane(rows) as table
    select _rows.*, _lanes.lane as trace_lane, _lanes.is_private as is_trace_private
    from query_table(rows) as _rows, (select distinct lane, is_private from versions) as _lanes
    qualify row_number() over (
        partition by row_key, _lanes.lane
        order by _rows.is_private <> _lanes.is_private, _rows.lane <> _lanes.lane, not is_held, last_version_id desc
    ) = 1;
