-- Liger says nothing of an operation but its name.
-- fills: operations
select
    operation, named_operation('liger', operation, kebab_case(operation)) as operation_manifest,
    digest_of(operation_manifest) as operation_digest
from (select distinct operation from benchmarks)
