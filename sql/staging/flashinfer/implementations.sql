-- Each solution that has a trace. Without its file, it is known by name only.
-- fills: implementations
-- keeps: trace_upstream_id, operation, author, code_key, is_definition_private
with used_solutions as (
    select trace_upstream_id, operation, implementation, author, content.*, is_private as is_solution_private
    from nearest_to_each_upstream('solutions')
    where is_trace_private or not is_private
),

manifests as (
    select
        *,
        -- Unlike KernelIndex's, this covers the name and every file, and no commit.
        manifest_of('ImplementationRevision', {
            'operation': {'specDigest': operation_digest},
            'projectRevision': {'version': implementation},
            'callable': {'language': coalesce(language, 'unknown'), 'path': entry.path, 'symbol': symbol},
            'source': case when len(files) > 0 then {'files': list_transform(files, lambda file:
                {'fileName': file.path, 'contentDigest': 'sha256:' || file.code_sha256, 'sizeBytes': file.size})} end,
            'licensing': {'declared': 'Apache-2.0'}
        }) as implementation_manifest,
        digest_of(implementation_manifest) as implementation_digest
    from (select distinct trace_upstream_id, operation, implementation, is_trace_private from traces)
    join used_definitions using (trace_upstream_id, operation)
    left join used_solutions using (trace_upstream_id, operation, implementation)
)

select
    implementation_digest, implementation_manifest, operation_digest, implementation,
    trace_upstream_id, operation, author, is_definition_private,
    coalesce(language, 'unknown') as language,
    -- The dataset's licence does not cover a user's own solution, though its digest is the same wherever it came from.
    max(case when not coalesce(is_solution_private, is_trace_private) then 'Apache-2.0' end)
        over (partition by implementation_digest) as licence,
    entry.path as file_name,
    entry.code_sha256 as code_sha256,
    list_transform(list_filter(files, lambda file: file <> entry), lambda file:
        {'path': file.path, 'code_sha256': file.code_sha256}) as other_files,
    case when len(files) > 1 then sha256(files::varchar) else entry.code_sha256 end as code_key
from manifests
