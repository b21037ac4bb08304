-- Every version of every solution. A name is unique only within its definition.
-- rejects: a solution without a name or a definition
with typed as (
    select
        record_id, version_id, last_version_id,
        as_name(record ->> 'definition') as operation,
        as_name(record ->> 'name') as implementation,
        to_json([operation, implementation])::varchar as row_key,
        as_name(record ->> 'author') as author,
        -- SOL-ExecBench's own tool writes a list.
        lower(coalesce(
            as_name(record ->> '$.spec.language'),
            as_name(array_to_string(sorted_set(record ->> '$.spec.languages[*]'), '+')),
            case when json_type(record, '$.spec.languages') = 'VARCHAR' then as_name(record ->> '$.spec.languages') end
        )) as language,
        split_part(record ->> '$.spec.entry_point', '::', 1) as entry_path,
        nullif(split_part(record ->> '$.spec.entry_point', '::', 2), '') as symbol,
        list_sort(list_transform(
            list_filter(elements(record -> 'sources'), lambda file: json_type(file, '$.content') = 'VARCHAR'),
            lambda file: {
                'path': coalesce(file ->> 'path', ''),
                'code_sha256': sha256(file ->> 'content'),
                'size': strlen(file ->> 'content')
            }
        )) as files,
        coalesce(
            if_missing('name', record ->> 'name', implementation),
            if_missing('definition', record ->> 'definition', operation)
        ) as rejection
    from documents
    where class = 'solution'
)

select *, coalesce(list_filter(files, lambda file: file.path = entry_path)[1], files[1]) as entry from typed
