-- How a run was measured, as its manifest says. A KernelBot board's real timer is in fact_attempts.
-- grain: protocol_digest
-- snapshot: follows dim_cohorts, timing_configs
-- harness: The harness's name.
-- harness_version: Its version, such as SOL's evaluation stack.
-- stated_timer: The timer that the manifest names.
-- stated_statistic: The statistic that the manifest names.
-- comparability_family: KernelIndex's name for this way of measuring.
-- mode: The pass that was timed, where the protocol has one.
select
    protocol_digest,
    manifest ->> '$.spec.harness.name' as harness,
    manifest ->> '$.spec.harness.version' as harness_version,
    manifest ->> '$.spec.measurement.timer' as stated_timer,
    manifest ->> '$.spec.measurement.primaryStatistic' as stated_statistic,
    manifest ->> '$.spec.measurement.mode' as mode,
    manifest ->> '$.spec.comparability.family' as comparability_family,
    manifest
from (
    select protocol_digest, any_value(protocol_manifest)::json as manifest
    from (
        select protocol_digest, protocol_manifest from staged_cohorts
        union all
        select protocol_digest, protocol_manifest from build.timing_configs
    )
    group by protocol_digest
)
