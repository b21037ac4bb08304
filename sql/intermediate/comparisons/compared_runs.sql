-- The contests' runs that name a library.
-- materialize: internal
from build.comparable_rows(true)
