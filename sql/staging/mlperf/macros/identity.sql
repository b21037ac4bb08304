-- The identity of a serving run, shared by the origins that carry MLPerf's results.

-- Takes the specs of a run and of its workload.
create temp macro serving_cohort_key(spec, workload_spec) as digest_of(canonical_json(json_object(
    'modelDigest', json_extract(spec, 'modelDigest'),
    'tokenizer', null,
    'workloadDigest', json_extract(spec, 'workloadDigest'),
    'qualityPolicy', json_extract(spec, 'qualityPolicy'),
    'protocolKey', concat_ws('/',
        spec ->> '$.harness.name', spec ->> '$.harness.version', 'unspecified',
        if(as_flag(workload_spec ->> 'streaming'), 'streaming', 'non_streaming'), workload_spec ->> 'loadGeneration'),
    'topologyKey', concat_ws('/',
        coalesce(spec ->> '$.topology.acceleratorVendor', 'unknown'), spec ->> '$.topology.acceleratorModel',
        concat(spec ->> '$.topology.acceleratorsPerNode', 'x', spec ->> '$.topology.nodeCount'), 'unspecified'),
    'metricSetKey', array_to_string(sorted_set(list_transform(
        elements(json_extract(spec, 'measurements')),
        lambda _m: concat(_m ->> 'metric', '·', _m ->> 'statistic'))), ',')
)));

create temp macro serving_run_key(spec) as concat_ws('/',
    'mlperf:' || (spec ->> '$.sourceNative.externalId'), spec ->> '$.sourceNative.benchmark',
    spec ->> '$.sourceNative.scenario');

-- Takes a run's spec.
create temp macro serving_entry_id(spec) as split_part(spec ->> '$.sourceNative.externalId', '/', 2);

create temp macro serving_submitter(stack_manifest) as
    replace(stack_manifest::json ->> '$.spec.project.name', ' (MLPerf submitter)', '');
