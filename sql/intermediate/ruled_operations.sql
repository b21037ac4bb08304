-- The rule of the vocabulary for each operation that has one.
-- materialize: scratch
with used as (
    select distinct operation_digest, source, operation
    from cohort_specs join (select operation_digest, operation from staged_operations) using (operation_digest)
)

select operation_digest, family as canonical_family, axes as axis_rules, dtypes as ruled_dtypes
from used join operation_rules on regexp_full_match(source, sources) and regexp_full_match(operation, name)
qualify row_number() over (partition by operation_digest order by priority) = 1
