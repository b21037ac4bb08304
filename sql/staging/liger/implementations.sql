-- Each provider's kernel at each version of Liger.
-- fills: implementations
-- keeps: operation, author, version
select
    operation, author, version, operation_digest,
    concat_ws(' ', author, operation, version) as implementation,
    'python' as language,
    manifest_of('ImplementationRevision', {
        'operation': {'specDigest': operation_digest},
        'projectRevision': {'provider': author, 'version': version},
        'callable': {'language': 'python'},
        'licensing': '{}'::json
    }) as implementation_manifest,
    digest_of(implementation_manifest) as implementation_digest
from (select distinct operation, author, version from benchmarks) join operations using (operation)
