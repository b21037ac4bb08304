-- What a source's staging starts from, besides `versions` and the raw_<kind> of each of its tables. sql/README.md has
-- the list.

create temp view raw_endings as
select record_id, previous_version_id as last_version_id from records.endings join versions using (version_id);

create temp view raw_histories as
select version_id, input, is_private, max(version_id) over (partition by history_id) as newest_version_id
from versions;

-- Takes record_id and version_id, the record's first. Adds input, is_private and last_version_id.
create temp macro with_last_version(rows) as table
    select _rows.*, input, is_private, coalesce(last_version_id, newest_version_id) as last_version_id
    from query_table(rows) as _rows join raw_histories using (version_id) left join raw_endings using (record_id);

-- Each record of the source's documents, once for all the versions that repeat it. `record` is null if it is not JSON.
create temp view raw_records as
select * exclude (text), try_cast(text as json) as record from with_last_version('raw_texts');

-- Each rank that a board entry has had, from version_id until just before until_version_id, which is null if it holds.
create temp view raw_ranks as
from records.past_ranks
union all
select record_id, rank, ranked_since, null from records.latest_records where rank is not null;

-- Takes record_id, version_id and last_version_id. Gives a row for each of those versions, with the record's position
-- and place in it. Use it on few records: it undoes the saving.
create temp macro in_each_version(rows) as table
    with _each as (
        select _rows.* replace (_later.version_id as version_id)
        from query_table(rows) as _rows
        join versions as _first using (version_id)
        join versions as _later
            on _later.history_id = _first.history_id and _later.version_id between _rows.version_id and last_version_id
    ),
    _moves as (from records.moves where record_id in (select record_id from query_table(rows)))
    select
        _each.*,
        coalesce(_moves.position, _each.record_id & 4294967295) as position,
        coalesce(_moves.place, _places.place, 'row ' || coalesce(_moves.position, _each.record_id & 4294967295)) as place
    from _each
    asof left join _moves on _moves.record_id = _each.record_id and _each.version_id >= _moves.version_id
    left join records.places as _places on _places.record_id = _each.record_id;

-- Takes record_id, version_id, last_version_id, rejection and row_key. In each version, a sound row whose key an earlier
-- one has is rejected. A record that is a repeat in only some of its versions is cut into those stretches.
create temp macro with_repeats_rejected(rows) as table
    with _keyed as (
        select record_id, version_id, last_version_id, version_id as begun_id, history_id, row_key
        from query_table(rows) join versions using (version_id)
        where is_usable(rejection) and row_key is not null
    ),
    _overlapping as (
        from _keyed
        where hash(history_id, row_key) in (select hash(history_id, row_key) from _keyed group by all having count(*) > 1)
        window _in_order as (partition by history_id, row_key order by version_id, record_id)
        qualify lead(version_id) over _in_order <= last_version_id
            or version_id <= max(last_version_id) over (_in_order rows between unbounded preceding and 1 preceding)
    ),
    _judged as (
        select
            record_id, version_id, begun_id,
            position > min(position) over (partition by version_id, row_key) as is_repeat
        from in_each_version('_overlapping')
    ),
    _stretches as (
        select record_id, begun_id, is_repeat, min(version_id) as first_id, max(version_id) as last_id
        from (
            select *, row_number() over (partition by record_id order by version_id)
                - row_number() over (partition by record_id, is_repeat order by version_id) as stretch
            from _judged
        )
        group by record_id, begun_id, is_repeat, stretch
    )
    select _rows.* replace (
        coalesce(first_id, version_id) as version_id,
        coalesce(last_id, last_version_id) as last_version_id,
        case
            when is_repeat then rejected('DUPLICATE', 'an earlier row has the same key: ' || row_key) else rejection
        end as rejection
    )
    from query_table(rows) as _rows
    left join _stretches on _stretches.record_id = _rows.record_id and begun_id = _rows.version_id;

-- Takes record_id, version_id, last_version_id, rejection and row_key. Gives one row for each key, with its latest sound
-- values, and adds load_id, first_seen_at, last_seen_at, withdrawn_at and is_private. A row that turns malformed is
-- still upstream, so it is not withdrawn. Once a row has been seen in public, private loads change nothing of it.
create temp macro latest_rows(rows) as table
    with _histories as (
        select
            row_key,
            min(_first.loaded_at) filter (is_usable(rejection)) as first_seen_at,
            max(_last.last_seen_at) filter (not _last.is_private) as seen_in_public_at,
            max(_last.last_seen_at) as seen_at,
            max(coalesce(_last.ended_at, 'infinity')) filter (not _last.is_private) as ended_in_public_at,
            max(coalesce(_last.ended_at, 'infinity')) as ended_at,
            -- Public, then still holding, then newest, as one number that is cheap to compare.
            max(
                ((not _last.is_private)::hugeint << 97) | ((_last.ended_at is null)::hugeint << 96)
                | (last_version_id::hugeint << 64) | record_id
            ) filter (is_usable(rejection)) as newest
        from query_table(rows) as _rows
        join versions as _first on _first.version_id = _rows.version_id
        join versions as _last on _last.version_id = _rows.last_version_id
        where row_key is not null
        group by row_key
    )
    select
        _rows.*, _last.load_id, first_seen_at,
        if(_last.is_private, seen_at, seen_in_public_at) as last_seen_at,
        nullif(if(_last.is_private, _histories.ended_at, ended_in_public_at), 'infinity') as withdrawn_at,
        _last.is_private
    from query_table(rows) as _rows
    join _histories
        on _rows.last_version_id = ((newest >> 64) & 4294967295)::integer
        and _rows.record_id = (newest & 9223372036854775807)::bigint
    join versions as _last on _last.version_id = _rows.last_version_id;

-- Takes version_id and last_version_id. Gives how many rows each version has, without going through them one by one.
create temp macro rows_by_version(rows) as table
    with _begun as (select version_id, count(*) as begun from query_table(rows) group by all),
    _ended as (select last_version_id as previous_version_id, count(*) as ended from query_table(rows) group by all)
    select
        version_id,
        sum(coalesce(begun, 0) - coalesce(ended, 0)) over (partition by history_id order by version_id) as rows_read
    from versions left join _begun using (version_id) left join _ended using (previous_version_id)
    qualify rows_read > 0;

-- Earlier names, for plug-ins.
create temp view raw_chains as from raw_histories;

-- Takes what in_each_version does.
create temp macro sightings(rows) as table from in_each_version(rows);
