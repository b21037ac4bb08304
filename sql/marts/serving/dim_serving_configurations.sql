-- The systems and software of serving runs.
-- grain: configuration_digest
-- snapshot: follows fact_serving_runs
-- configuration_digest: Digest of the configuration.
-- system: The system's name.
-- software: The serving software.
-- dtype: The weights' data type.
-- availability: available, preview or rdi.
-- stack_digest: Digest of the software stack.
-- stack_manifest: That stack's manifest.
select
    configuration_digest,
    manifest ->> '$.spec.options.system' as system,
    manifest ->> '$.spec.options.software' as software,
    manifest ->> '$.spec.dtype' as dtype,
    manifest ->> '$.spec.options.availability' as availability,
    manifest ->> '$.spec.stackDigest' as stack_digest,
    manifest,
    stack_manifest
from (
    select distinct
        spec ->> 'configurationDigest' as configuration_digest, configuration_manifest::json as manifest,
        stack_manifest::json as stack_manifest
    from serving_specs
)
