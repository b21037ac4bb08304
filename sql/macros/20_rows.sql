-- Typing an upstream's values, rejecting its malformed rows, and following a row from load to load.
-- Nothing here may raise: raw is immutable, so an error on one value would come back at every build.

create temp macro as_id(text) as nullif(regexp_extract(text, '^0*(\d{1,30})(\.0)?$', 1), '');
create temp macro as_name(text) as case when trim(text) <> '' then text end;
create temp macro as_flag(text) as try_cast(text as boolean);
create temp macro as_number(text) as case when abs(try_cast(text as double)) < 1e300 then try_cast(text as double) end;
create temp macro as_amount(text) as
    case when try_cast(text as double) between 0 and 1e15 then try_cast(text as double) end;
create temp macro as_count(text) as
    case when try_cast(text as double) between 0 and 1e15 then try_cast(text as double)::bigint end;
create temp macro as_integer(text) as
    case when regexp_full_match(text, '-?\d{1,15}(\.0)?') then try_cast(text as bigint) end;
create temp macro unless_nan(text) as case when lower(text) not in ('nan', '-nan', '') then text end;

create temp macro as_time(text) as
    case
        when try_cast(text as timestamptz) between timestamptz '1990-01-01' and timestamptz '9000-01-01'
            then try_cast(text as timestamptz)
    end;

create temp macro to_milliseconds(t) as make_timestamptz(epoch_us(t) // 1000 * 1000);
create temp macro ns_from_ms(ms) as round(ms * 1e6);

-- A model named *_rows has version_id, position, locator and a rejection, which is null for a sound row.
create temp macro rejected(reason, detail) as {'reason': reason, 'detail': detail};

create temp macro if_malformed(field, given, typed) as
    case
        when given is not null and typed is null
            then rejected('MALFORMED_FIELD', format('{} cannot be read: {}', field, left(given::varchar, 80)))
    end;

-- Sizes are hashed as given, so "7" would silently start a cohort apart from 7.
create temp macro if_not_sizes(field, sizes) as
    list_transform(list_filter(sizes, lambda size: as_integer(size::varchar) is null), lambda size:
        rejected(
            'MALFORMED_FIELD',
            format('{} must hold whole numbers, not {}', field, left(coalesce(size::varchar, 'null'), 80))
        )
    )[1];

create temp macro if_missing(field, given, typed) as
    case
        when given is null then rejected('MISSING_FIELD', field || ' is missing')
        else if_malformed(field, given, typed)
    end;

create temp macro if_not_object(record) as
    case when not is_object(record) then rejected('MALFORMED_ROW', 'the row is not a JSON object') end;

-- PARTLY_MALFORMED reports a row whose sound parts still load.
create temp macro is_usable(rejection) as (rejection is null or rejection.reason = 'PARTLY_MALFORMED');

create temp macro with_repeats_rejected(rows) as table
    select * replace (
        case
            when is_usable(rejection) and row_key is not null
                and row_number() over (partition by version_id, row_key, is_usable(rejection) order by position) > 1
                then rejected('DUPLICATE', 'an earlier row has the same key: ' || row_key)
            else rejection
        end as rejection
    )
    from query_table(rows);

-- One row for each row_key, with its latest sound values and its history. A row that turns malformed is still
-- upstream, so it is not withdrawn.
create temp macro latest_rows(rows) as table
    with _sightings as (
        select row_key, version_id, position, is_usable(rejection) as is_usable, loaded_at, last_seen_at, ended_at
        from query_table(rows) join versions using (version_id)
        where row_key is not null
    ),
    _histories as (
        select
            row_key,
            min(loaded_at) filter (is_usable) as first_seen_at,
            max(last_seen_at) as last_seen_at,
            case when bool_and(ended_at is not null) then max(ended_at) end as withdrawn_at,
            -- The newest version that still holds, else the newest, as one number that is cheap to compare.
            max(
                ((ended_at is null)::hugeint << 96) | (version_id::hugeint << 64) | position
            ) filter (is_usable) as newest
        from _sightings
        group by row_key
    )
    select _rows.*, versions.load_id, _histories.first_seen_at, _histories.last_seen_at, _histories.withdrawn_at
    from query_table(rows) as _rows
    join _histories
        on _rows.version_id = ((newest >> 64) & 4294967295)::integer
        and _rows.position = (newest & 9223372036854775807)::bigint
    join versions using (version_id);
