-- Each distinct case. Liger checks no correctness.
select
    case_id, operation_digest,
    manifest_of('WorkloadCase', {
        'operationSpecDigest': operation_digest,
        -- The mode column is the truth, so a mode in the config is left out. An absent dtype stays absent.
        'axes': json_merge_patch(
            config,
            json_object('mode', null, 'dtype', dtype_name(regexp_replace(config ->> 'dtype', '^torch\.', ''))),
            json_object(
                x_name, coalesce(json_number(as_number(x_value))::json, to_json(x_value))
            )
        ),
        'tensors': '{}'::json,
        'correctness': {'comparator': 'none'}
    }) as workload_manifest,
    digest_of(workload_manifest) as workload_digest
from (select distinct case_id, operation, config, x_name, x_value from benchmarks) join operations using (operation)
