-- Every verified operation. A KernelBot one goes by our name for it, whichever origin brings it.
-- fills: operations
with curated as (
    select distinct digest_of(operation_manifest) as digest, operation from kernelbot_boards where operation is not null
)

select
    digest as operation_digest,
    manifest as operation_manifest,
    coalesce(curated.operation, fields ->> 'name', digest) as operation,
    fields ->> '$.manifest.metadata.description' as description
from manifests left join curated using (digest)
where table_name = 'operations'
