-- Each revision of a kernel that has a run or a timing.
-- grain: implementation_digest
-- snapshot: follows fact_runs, timing_configs
-- operation_digest: The operation that it says it implements, which can differ from its runs' (see flags).
-- licence: The code's own licence. Null means unknown, as for every KernelBot submission and for code that
--   only private attempts use, whatever its manifest says.
-- other_files: Its files besides the entry file.
with used as not materialized (
    from staged_implementations
    semi join (select distinct origin, implementation_digest from fact_runs) using (origin, implementation_digest)
),

-- Sorting half a million manifests to drop a few repeats would be slow, so only repeats are sorted.
repeated as (select implementation_digest from staged_implementations group by all having count(*) > 1),

once as (
    from used anti join repeated using (implementation_digest)
    union all
    (
        select distinct on (implementation_digest) *
        from used
        semi join repeated using (implementation_digest)
        order by precedence, code_sha256, implementation, file_name
    )
),

other_techniques as (
    select implementation_digest, flatten(list(techniques)) as other_techniques
    from (select implementation_digest, unnest(other_files).code_sha256 as code_sha256 from staged_implementations)
    join source_files using (code_sha256)
    group by implementation_digest
),

private_attempts as (select attempt_key from fact_attempts where is_private),

only_private as (
    select implementation_digest, true as is_private
    from fact_runs left join private_attempts on private_attempts.attempt_key = fact_runs.attempt_key
    where implementation_digest in (
        select implementation_digest from fact_runs semi join private_attempts using (attempt_key)
    )
    group by implementation_digest
    having count(private_attempts.attempt_key) = count(*)
)

select
    implementation_digest, operation_digest, implementation, language,
    case
        when other_techniques is null then techniques
        -- Python that only calls a kernel in another file is not plain PyTorch.
        when list_has_all(['pytorch'], techniques || other_techniques) then sorted_set(techniques || other_techniques)
        else list_filter(sorted_set(techniques || other_techniques), lambda name: name <> 'pytorch')
    end as techniques,
    case when only_private.is_private is null then licence end as licence,
    file_name, code_sha256, other_files, implementation_manifest::json as manifest,
    case
        when contains(implementation_manifest, '"provider":')
            then lower(implementation_manifest ->> '$.spec.projectRevision.provider')
    end as library,
    case when library is not null then implementation_manifest ->> '$.spec.projectRevision.version' end as version
from once
left join source_files using (code_sha256)
left join other_techniques using (implementation_digest)
left join only_private using (implementation_digest)
union all by name
select distinct
    implementation_digest, operation_digest, implementation, 'unknown' as language,
    implementation_manifest::json as manifest, library, version
from build.timing_configs
