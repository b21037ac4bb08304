-- Each kernel's operation and suite. Its `baseline` field is reference code, which must stay out of every table.
-- fills: operations, boards
-- keeps: kernel_id, dtypes, workload_manifest, workloads, has_dummy_bounds, suite_bound_ms
with defined as (
    select
        row_key as kernel_id,
        board,
        is_private,
        definition,
        defined_operation(definition, definition ->> 'op_type') as operation_manifest,
        list_transform(elements(definition -> 'workloads'), lambda workload: {
            'axes': lower_keys(workload -> 'axes'),
            -- Keys keep their case, and sort without regard to it and with "_" before the digits.
            'externalId': coalesce(workload ->> 'uuid', left(sha256(concat('{', array_to_string(list_transform(
                list_sort(list_transform(members(workload -> 'axes'), lambda axis: {
                    'order': replace(lower(axis.key), '_', ' '), 'text': concat(to_json(axis.key), ':', axis.value)
                })),
                lambda axis: axis.text
            ), ','), '}')), 12))
        }) as cases
    from latest_rows('kernel_rows')
),

digested as (select *, digest_of(operation_manifest) as operation_digest from defined)

select
    'sol' as source,
    kernel_id,
    kernel_id as board_id,
    board,
    is_private,
    'highest_sol_score' as ranking_rule,
    board as operation,
    definition ->> 'description' as description,
    operation_manifest,
    operation_digest,
    input_dtypes(operation_manifest) as dtypes,
    manifest_of('WorkloadSuite', {
        'operationSpecDigest': operation_digest,
        'cases': cases,
        'aggregation': {'metric': 'latency', 'statistic': 'mean'},
        'correctness': {
            'comparator': 'sol_execbench_eval',
            'description': 'Correctness must pass on every case in the SOL evaluation stack.'
        }
    }) as workload_manifest,
    elements(definition -> 'workloads') as workloads,
    coalesce(as_flag(definition ->> 'sol_is_dummy'), false) as has_dummy_bounds,
    -- Misnamed upstream: this is the geometric mean of the bounds.
    as_amount(definition ->> 'baseline_latency_ms') as suite_bound_ms
from digested
