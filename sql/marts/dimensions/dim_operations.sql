-- What is computed: axes, inputs and outputs.
-- grain: operation_digest
-- snapshot: follows dim_cohorts, timing_configs
-- description: The source's description, or ours for a KernelBot board.
-- canonical_family: Its family in the common vocabulary, or else its own.
select
    operation_digest,
    operation,
    operation_manifest::json ->> '$.spec.family' as family,
    description,
    is_curated,
    input_dtypes(operation_manifest) as dtypes,
    operation_manifest::json as manifest,
    coalesce(canonical_family, read_family, family) as canonical_family
from (
    from staged_operations
    union all by name
    select distinct operation_digest, operation_manifest, operation, false as is_curated, family as read_family
    from build.timing_configs
)
left join ruled_operations using (operation_digest)
qualify row_number() over (partition by operation_digest order by precedence, operation, description) = 1
