-- What is known of a KernelBot board beforehand: its ranking statistic and, if it is curated, its operation and suite.
-- Shapes and cases are as KernelIndex describes them; the three per-shape boards' suites are their last case lists.
with curated as (
    from read_json(getvariable('folder') || '/curated_boards.json', columns = {
        board: 'varchar', leaderboard_id: 'varchar', operation: 'varchar', family: 'varchar', description: 'varchar',
        variables: 'varchar[]', constants: 'json', derived: 'json', inputs: 'varchar[]', outputs: 'varchar[]',
        case_axes: 'varchar[]', cases: 'bigint[][]', case_labels: 'varchar[]'
    })
),

parsed as (
    select
        * exclude (cases),
        merged(list_concat(
            list_transform(variables, lambda name: json_object(name, {'role': 'variable', 'type': 'integer'})),
            list_transform(members(constants), lambda axis:
                json_object(axis.key, {'role': 'constant', 'type': 'integer', 'value': axis.value})),
            list_transform(members(derived), lambda axis:
                json_object(axis.key, {'role': 'derived', 'type': 'integer', 'expression': axis.value}))
        )) as axes,
        -- An argument is written `name dtype[dimensions] layout`.
        list_transform([inputs, outputs], lambda side: list_transform(side, lambda argument: json_object(
            'name', split_part(argument, ' ', 1),
            'tensor', {
                'dtype': regexp_extract(argument, ' (\w+)\[', 1),
                'shape': list_transform(
                    string_split(regexp_extract(argument, '\[(.*)\]', 1), ', '), lambda size: dimension_of(size)
                ),
                'layout': nullif(regexp_extract(argument, '\] (\w+)$', 1), '')
            }
        ))) as sides,
        list_transform(cases, lambda sizes, number: json_object(
            'axes', map(case_axes, sizes), 'externalId', concat_ws('-', number - 1, case_labels[number])
        )) as cases
    from curated
),

rules as (select board, arg_max(statistic, started_at) as statistic from harness_periods group by board)

select
    board, leaderboard_id, operation, description, variables, cases, statistic,
    case when family is not null then operation_manifest_of(family, axes, sides[1], sides[2]) end as operation_manifest
from parsed full join rules using (board)
