-- Typing an upstream's values, and rejecting its malformed rows.
-- Nothing here may raise: raw is immutable, so an error on one value would come back at every build.

create temp macro as_id(text) as nullif(regexp_extract(text, '^0*(\d{1,30})(\.0)?$', 1), '');
create temp macro as_name(text) as case when text between '!' and '~' then text when trim(text) <> '' then text end;
create temp macro as_flag(text) as try_cast(text as boolean);
create temp macro as_real(text) as try_cast(text as double);  -- NaN and infinity too
create temp macro as_number(text) as case when abs(try_cast(text as double)) < 1e300 then try_cast(text as double) end;
create temp macro as_amount(text) as
    case when try_cast(text as double) between 0 and 1e15 then try_cast(text as double) end;
create temp macro as_count(text) as
    case when try_cast(text as double) between 0 and 1e15 then try_cast(text as double)::bigint end;
create temp macro as_integer(text) as
    case when regexp_full_match(text, '-?\d{1,15}(\.0)?') then try_cast(text as bigint) end;
create temp macro unless_nan(text) as case when lower(text) not in ('nan', '-nan', '') then text end;

-- In a list, so that the slow cast is made once.
create temp macro as_time(text) as list_filter(
    [try_cast(text as timestamptz)], lambda _time: _time between timestamptz '1990-01-01' and timestamptz '9000-01-01'
)[1];

-- At most 2,000 characters. A compiler's first error and a traceback's last line are both kept.
create temp macro shortened(text) as
    case when len(text) > 2000 then left(text, 997) || ' […] ' || right(text, 998) else as_name(text) end;

create temp macro to_milliseconds(t) as make_timestamptz(epoch_us(t) // 1000 * 1000);
create temp macro ns_from_ms(ms) as round(ms * 1e6);

-- A model whose header has `rejects` selects a rejection for each record, which is null for a sound one.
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
