-- Every verified implementation. The export names code by its digest and does not hold it.
-- fills: implementations
-- keeps: code_key, author, kernelbot_user
with projects as (
    select id, arg_max(fields -> '$.manifest.spec', (not is_private, record_id)) as project
    from lines
    where table_name = 'projects'
    group by id
)

select
    digest as implementation_digest,
    manifest as implementation_manifest,
    spec ->> '$.operation.specDigest' as operation_digest,
    coalesce(spec ->> '$.projectRevision.version', fields ->> 'title', digest) as implementation,
    spec ->> '$.callable.language' as language,
    coalesce(spec ->> '$.licensing.concluded', spec ->> '$.licensing.declared') as licence,
    spec ->> '$.source.fileName' as file_name,
    replace(spec ->> '$.source.contentDigest', 'sha256:', '') as code_key,
    as_name(fields ->> '$.manifest.metadata.authors[0].name') as author,
    nullif(regexp_extract(project ->> '$.host.id', '^gpumode-kernelbot/user/(.+)', 1), '') as kernelbot_user
from manifests left join projects on projects.id = (fields ->> 'projectId')
where table_name = 'implementations'
