-- The least bytes and arithmetic of each case, for dense GEMM and plain streaming operations alone.
-- An index tensor or a group of problems makes the work depend on data, so such operations get nothing.
-- materialize: scratch
with operations as (
    select
        operation_digest,
        family in ('gemm', 'gemv') as is_gemm,
        as_map(manifest -> '$.spec.axes') as declared,
        list_filter(elements(manifest -> '$.spec.inputs'), lambda input: json_exists(input, 'tensor')) as inputs,
        elements(manifest -> '$.spec.outputs') as outputs
    from dim_operations
    where family in ('gemm', 'gemv', 'elementwise', 'reduction', 'scan', 'histogram', 'rmsnorm')
        and not list_has_any(dtypes, ['int16', 'int32', 'int64', 'bool'])
        and len(inputs) > 0
),

cases as (
    select workload_digest, case_position, operations.*, as_map(axes) as known
    from workload_cases join (select workload_digest, operation_digest from build.contest_workloads) using (workload_digest)
    join operations using (operation_digest)
),

gemms as (
    select
        workload_digest, case_position,
        operand('m', known)::double as m,
        coalesce(
            operand('n', known),
            case when declared['n'] is null and len(outputs[1] -> '$.tensor.shape[*]') > 0 then 1 end
        )::double as n,
        operand('k', known)::double as k,
        coalesce(operand('l', known), 1)::double as l,
        -- Scales and spare copies of an operand are left out, and both operands count as the narrowest input.
        list_min(list_transform(inputs, lambda input: dtype_bits(input ->> '$.tensor.dtype'))) as bits,
        dtype_bits(outputs[1] ->> '$.tensor.dtype') as output_bits
    from cases
    where is_gemm
        and known['g'] is null
        and list_has_all(outputs[1] ->> '$.tensor.shape[*]', if(declared['n'] is null, ['m'], ['m', 'n']))
        and list_bool_and(list_transform(inputs, lambda input: regexp_matches(input ->> '$.tensor.dtype', 'fp|bf')))
),

streams as (
    select
        workload_digest, case_position, len(inputs) as input_count, list_transform(inputs || outputs, lambda argument:
        list_reduce(list_prepend(dtype_bits(argument ->> '$.tensor.dtype') / 8, list_transform(
            argument ->> '$.tensor.shape[*]', lambda size: dimension_size(size, known, declared)::double
        )), lambda product, factor: product * factor)
    ) as sizes
    from cases
    where not is_gemm
)

select
    workload_digest, case_position, l * (m + n) * k * bits / 8 as input_bytes,
    input_bytes + l * m * n * output_bits / 8 as bytes, 2 * m * n * k * l as flops, bits
from gemms
union all by name
select workload_digest, case_position, list_sum(sizes[:input_count]) as input_bytes, list_sum(sizes) as bytes
from streams
where list_count(sizes) = len(sizes)
