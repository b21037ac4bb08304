-- KernelIndex's identity (kernelindex.dev/v1alpha1). docs/identity.md explains it.
-- Inside a macro, `parameter -> path` is taken for a lambda, hence json_extract.

create temp macro digest_of(canonical) as concat('sha256:', sha256(canonical));

-- The canonical text that is hashed. An absent value is left out, never null.
create temp macro manifest_of(kind, spec) as
    canonical_json(json_strip_nulls(json_object('apiVersion', 'kernelindex.dev/v1alpha1', 'kind', kind, 'spec', spec)));

create temp macro dimension_of(text) as coalesce(to_json(as_integer(text)), to_json(lower(text)));

create temp macro arguments_of(arguments) as list_transform(members(arguments), lambda _argument:
    case
        when len(elements(_argument.value -> 'shape')) = 0 then json_object(
            'name', argument_name(_argument.key), 'scalar', {'dtype': dtype_name(_argument.value ->> 'dtype')})
        else json_object('name', argument_name(_argument.key), 'tensor', {
            'dtype': dtype_name(_argument.value ->> 'dtype'),
            'shape': list_transform(_argument.value ->> '$.shape[*]', lambda _dimension: dimension_of(_dimension))
        })
    end
);

create temp macro operation_manifest_of(family, axes, inputs, outputs, extra := '{}') as
    manifest_of('OperationSpec', json_merge_patch(to_json({
        'family': family, 'axes': axes, 'inputs': inputs, 'outputs': outputs,
        'semantics': {'mutation': 'none', 'determinism': 'unspecified'}
    }), extra::json));

-- From a definition in the format that SOL-ExecBench and FlashInfer-Bench share.
create temp macro defined_operation(definition, op_type) as operation_manifest_of(
    coalesce(nullif(kebab_case(coalesce(op_type, list_filter(
        definition ->> '$.tags[*]',
        lambda _tag: _tag not in ('L1', 'L2', 'Quant', 'FlashInfer-Bench') and not starts_with(_tag, 'model:')
    )[1])), ''), 'uncategorized'),
    merged(list_transform(members(json_extract(definition, 'axes')), lambda _axis: json_object(lower(_axis.key), {
        'type': 'integer',
        'role': case (_axis.value ->> 'type')
            when 'const' then 'constant'
            when 'expr' then 'derived'
            else 'variable'
        end,
        'value': case when (_axis.value ->> 'type') = 'const' then _axis.value -> 'value' end,
        'expression': case when (_axis.value ->> 'type') = 'expr' then lower(_axis.value ->> 'expression') end
    }))),
    arguments_of(json_extract(definition, 'inputs')),
    arguments_of(json_extract(definition, 'outputs')),
    extra := json_object('reference', case when (definition ->> 'reference') <> '' then {'language': 'python'} end)
);

-- Where nothing is known of an operation but what its source calls it.
create temp macro named_operation(source, name, family) as
    operation_manifest_of(
        family, '{}'::json, []::json[], []::json[], extra := json_object('externalId', source || '/' || name)
    );

create temp macro input_dtypes(operation_manifest) as
    sorted_set(list_concat(
        operation_manifest::json ->> '$.spec.inputs[*].tensor.dtype',
        operation_manifest::json ->> '$.spec.inputs[*].scalar.dtype'));

-- A dimension's size, from a map of axis values: a number, an axis, or a derived axis of the form `a op b`.
create temp macro operand(text, known) as coalesce(as_integer(text), as_integer(text_of(known[text])));

create temp macro arithmetic(expression, known) as list_transform(
    [regexp_extract(expression, '^(\w+) ?(//|[*+-]) ?(\w+)$', ['a', 'op', 'b'])],
    lambda _parts: try_cast(case _parts.op
        when '//' then operand(_parts.a, known) // nullif(operand(_parts.b, known), 0)
        when '*' then operand(_parts.a, known)::hugeint * operand(_parts.b, known)
        when '+' then operand(_parts.a, known) + operand(_parts.b, known)
        when '-' then operand(_parts.a, known) - operand(_parts.b, known)
    end as bigint)
)[1];

create temp macro dimension_size(text, known, declared) as
    coalesce(operand(text, known), arithmetic(declared[text] ->> 'expression', known));

-- A case's axes with its operation's constants, which win.
create temp macro with_constants(axes, declared) as json_merge_patch(
    coalesce(axes::json, '{}'),
    json_strip_nulls(coalesce(to_json(map_from_entries(list_transform(
        members(declared), lambda _constant: (_constant.key, _constant.value -> 'value')))), '{}'))
);

create temp macro correctness_key_of(workload_manifest) as
    digest_of(canonical_json(json_object('correctness', workload_manifest::json -> '$.spec.correctness')));

-- What is hashed for a comparison key, up to the workload's digest. cohort_key_of finishes it.
create temp macro cohort_prefix_of(correctness_key, environment_digest, metric_label, operation_digest, protocol_digest)
as concat(
    '{"correctness":"', correctness_key, '","environment":"', environment_digest,
    '","metric":', json_text(coalesce(metric_label, 'none')), ',"operation":"', operation_digest,
    '","protocol":"', protocol_digest, '","v":1,"workload":"'
);

-- Takes operation_digest, workload_manifest, protocol_manifest, environment_manifest and metric_label, which is
-- `metric:statistic:unit`. Adds the three digests, correctness_key, comparison_key, metric and unit.
create temp macro with_cohort(rows) as table
    select
        *,
        digest_of(workload_manifest) as workload_digest,
        digest_of(protocol_manifest) as protocol_digest,
        digest_of(environment_manifest) as environment_digest,
        correctness_key_of(workload_manifest) as correctness_key,
        cohort_key_of(
            cohort_prefix_of(correctness_key, environment_digest, metric_label, operation_digest, protocol_digest),
            workload_digest
        ) as comparison_key,
        split_part(metric_label, ':', 1) as metric,
        split_part(metric_label, ':', 3) as unit
    from query_table(rows);

-- Takes workload_digest, protocol_digest, environment_digest, implementation_manifest, status, observed_at and run_spec,
-- a struct with the rest of the run's spec. Adds implementation_digest, run_manifest and run_digest.
create temp macro with_run_digest(rows) as table
    with _implemented as (select *, digest_of(implementation_manifest) as implementation_digest from query_table(rows)),
    _described as (
        select *, manifest_of('BenchmarkRun', json_merge_patch(to_json(run_spec), to_json({
            'status': status, 'observedAt': iso_time(observed_at), 'implementationDigest': implementation_digest,
            'workloadDigest': workload_digest, 'protocolDigest': protocol_digest,
            'environmentDigest': environment_digest
        }))) as run_manifest
        from _implemented
    )
    select *, digest_of(run_manifest) as run_digest from _described;

create temp macro mean_timing(ns) as
    case when ns is not null then {'latencyNs': {'mean': ns}, 'primaryStatistic': 'mean'} end;
