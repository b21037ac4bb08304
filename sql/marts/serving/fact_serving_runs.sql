-- Each MLPerf™ Inference result, unmodified. Serving results never mix with kernel runs.
-- grain: run_key
-- run_digest: KernelIndex's digest of the run's manifest.
-- cohort_key: Names the results that share model, workload, quality target, round and hardware. Only they are
-- comparable.
-- round: The MLPerf round, such as v5.1.
-- entry_id: MLPerf's id for the system.
-- submitter: Who submitted it.
-- model: The benchmark's name, with its quality target where it has two.
-- scenario: offline, server or interactive.
-- accelerator: The accelerator's name.
-- accelerators_per_node: How many each node has.
-- node_count: How many nodes there are.
-- total_accelerators: Their product.
-- value: The throughput, in `unit`.
-- unit: tokens_s: tokens a second.
-- rank: Dense rank in the cohort, best value first. Null if withdrawn.
-- cohort_size: How many ranked results the cohort has.
-- is_inferred: MLPerf inferred the result from another one. Null if the origin does not say.
-- url: The result's files.
-- model_digest: Digest of the model.
-- workload_digest: Digest of the dataset and the latency bounds.
-- configuration_digest: Digest of the system and its software.
with typed as (
    select
        *,
        as_number(spec ->> '$.measurements[0].value') as value,
        as_count(spec ->> '$.topology.acceleratorsPerNode') as accelerators_per_node,
        as_count(spec ->> '$.topology.nodeCount') as node_count,
        withdrawn_at is null and (spec ->> 'status') = 'valid' and higher_is_better is not null as is_eligible
    from (
        select *, spec ->> '$.measurements[0].metric' as metric, spec ->> '$.measurements[0].unit' as unit
        from serving_specs
    )
    left join dim_metrics using (metric, unit)
)

select
    run_key, run_digest, cohort_key, source, origin,
    spec ->> '$.harness.version' as round,
    entry_id, submitter,
    spec ->> '$.sourceNative.benchmark' as model,
    spec ->> '$.sourceNative.scenario' as scenario,
    spec ->> '$.topology.acceleratorModel' as accelerator,
    accelerators_per_node, node_count,
    try_cast(accelerators_per_node::hugeint * node_count as bigint) as total_accelerators,
    value,
    unit,
    is_eligible,
    case when is_eligible then
        dense_rank() over (partition by cohort_key, is_eligible order by cost_of(value, higher_is_better))
    end as rank,
    count(*) filter (is_eligible) over (partition by cohort_key) as cohort_size,
    is_inferred, url,
    as_time(spec ->> 'observedAt') as observed_at,
    spec ->> 'modelDigest' as model_digest,
    spec ->> 'workloadDigest' as workload_digest,
    spec ->> 'configurationDigest' as configuration_digest,
    load_id, first_seen_at, last_seen_at, withdrawn_at,
    run_manifest::json as manifest,
    is_private
from typed
