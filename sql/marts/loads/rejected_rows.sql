-- Each upstream row that could not be used, with its place and the reason. The row itself is still in raw.
-- grain: source, load_id, locator
-- source: The source that was landed.
-- locator: Where in it the row stands.
-- reason: MISSING_FIELD, MALFORMED_FIELD, MALFORMED_ROW, DUPLICATE, OUT_OF_SCOPE, DIGEST_MISMATCH and so on.
--   PARTLY_MALFORMED reports a per-shape row whose other cases did load.
-- detail: What exactly is wrong.
select
    origin as source, load_id, input,
    concat(
        locator, ' #' || nullif(row_number() over (partition by origin, version_id, locator order by position), 1)
    ) as locator,
    reason, detail
from staged_rejects join staged_inputs using (origin, version_id)
