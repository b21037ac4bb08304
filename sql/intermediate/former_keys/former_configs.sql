-- The benchmark configurations of the sources with corrections, with the ids that release 0.3.0 gave them. Its protocols
-- named no collector, and its only caveat was that of a legacy table.
-- materialize: internal
with former as (
    select
        *,
        replace(cohort_prefix, protocol_digest, digest_of(canonical_json(
            json_merge_patch(protocol_manifest, '{"spec": {"measurement": {"collector": null}}}')
        ))) as former_prefix,
        regexp_extract(caveat, 'From a legacy table[^.]*\.') as former_caveat
    from build.timing_configs semi join corrected_axes using (source)
)

select
    config_id, source,
    config_id_of(former_prefix, implementation_digest, status, former_caveat, operation_digest, environment_digest)
        as former_config_id
from former
