-- Reading JSON of any shape without an error, and writing it canonically.

create temp macro as_map(j) as try_cast(j::json as map(varchar, json));
create temp macro members(j) as coalesce(map_entries(as_map(j)), []);
create temp macro elements(j) as coalesce(try_cast(j::json as json[]), []);
create temp macro is_object(j) as coalesce(json_type(j) = 'OBJECT', false);
create temp macro is_array(j) as coalesce(json_type(j) = 'ARRAY', false);
create temp macro text_of(j) as json_extract_string(j, '$');

-- An object from a list of one-member objects. A later key wins, and a null value is left out.
create temp macro merged(objects) as
    list_reduce(
        list_prepend('{}'::json, coalesce(objects, [])::json[]),
        lambda _so_far, _next: json_merge_patch(_so_far, coalesce(_next, '{}'))
    );

create temp macro lower_keys(j) as
    merged(list_transform(members(j), lambda _member: json_object(lower(_member.key), _member.value)));

create temp macro sorted_set(list) as list_sort(list_distinct(coalesce(list, [])));

-- RFC 8785. json_normalize sorts keys; numbers are respelt, outside strings, only if one may need it.
create temp macro canonical_json(j) as
    list_transform([json_normalize(j::json)::varchar], lambda _sorted: case
        when not regexp_matches(_sorted, '\\u|\d[.e]|\d{16}|-0') then _sorted
        else lower_escapes(case
            when not regexp_matches(
                _sorted, '(^|[:,\[])(-?(\d+\.0|[\d.]+e\d+|\d{16,})|-0)([,}\]]|$)'
            )
                then _sorted
            else array_to_string(list_transform(
                regexp_extract_all(_sorted, '"(?:[^"\\]|\\.)*"|-?\d[^,}\]]*|[^"\d-]+|-'),
                lambda _token: coalesce(
                    case when regexp_matches(_token, '^-?\d') then json_number(try_cast(_token as double)) end, _token)
            ), '')
        end)
    end)[1];
