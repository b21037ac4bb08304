-- Each definition's operation. A private one neither names nor describes an operation that is public.
-- fills: operations
select operation, description, is_curated, operation_digest, operation_manifest
from definitions
qualify is_private = min(is_private) over (partition by operation_digest)
