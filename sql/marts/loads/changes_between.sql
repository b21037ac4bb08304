-- The changes that reached the warehouse from `since` until just before `until`. Columns as in changes.
-- materialize: macro
-- parameters: since, until
from changes where seen_at >= utc_instant(since) and seen_at < utc_instant(until)
