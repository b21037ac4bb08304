-- Each distinct case, under the definition that each upstream goes by.
with cases as (
    select case_id, any_value(operation) as operation, any_value(axes) as given_axes, any_value(inputs) as inputs
    from parsed_records
    where class = 'trace'
    group by case_id
),

joined as (
    select
        *,
        lower_keys(given_axes) as axes,
        as_map(with_constants(axes, declared_axes)) as axis_values,
        as_map(declared_axes) as declared,
        as_map(merged(list_transform(
            members(inputs), lambda input: json_object(argument_name(input.key), input.value)
        ))) as described_inputs
    from (select distinct trace_upstream_id, case_id from traces)
    join cases using (case_id)
    join used_definitions using (trace_upstream_id, operation)
)

select
    trace_upstream_id, case_id, operation_digest,
    manifest_of('WorkloadCase', {
        'operationSpecDigest': operation_digest,
        'axes': axes,
        'tensors': merged(list_transform(declared_inputs, lambda input: json_object(input ->> 'name',
            case when json_exists(input, 'tensor') then {
                'dtype': input ->> '$.tensor.dtype',
                'shape': list_transform(input ->> '$.tensor.shape[*]', lambda size:
                    coalesce(to_json(dimension_size(size, axis_values, declared)), to_json(size))),
                'data': case when described_inputs[input ->> 'name'] is not null then {
                    'generator': if(
                        (described_inputs[input ->> 'name'] ->> 'type') = 'safetensors', 'safetensors', 'random'
                    )
                } end
            } end
        ))),
        'scalars': nullif(merged(list_transform(declared_inputs, lambda input: json_object(input ->> 'name',
            case
                when json_exists(input, 'scalar')
                    and json_type(described_inputs[input ->> 'name'], '$.value') in ('DOUBLE', 'BIGINT', 'UBIGINT')
                    then {
                        'dtype': input ->> '$.scalar.dtype',
                        'value': as_number(described_inputs[input ->> 'name'] ->> 'value')
                    }
            end
        ))), '{}'::json),
        'correctness': {'comparator': 'sol_execbench_eval'}
    }) as workload_manifest,
    digest_of(workload_manifest) as workload_digest
from joined
