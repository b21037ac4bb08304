-- Reading a contest's case in the common vocabulary.

-- A rule's `axis=value axis=value`, applied to a map of a case's own axes.
create temp macro ruled_axes(rules, known) as canonical_json(json_strip_nulls(to_json(map_from_entries(list_transform(
    string_split(rules, ' '), lambda _rule: (
        split_part(_rule, '=', 1),
        list_transform([split_part(_rule, '=', 2)], lambda _value: case
            when json_valid(_value) then _value::json
            when regexp_full_match(_value, '\w+') then known[_value]
            else to_json(arithmetic(_value, known))
        end)[1]
    )
)))));
