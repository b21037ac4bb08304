-- warn: Every serving result is of a round and a benchmark that this release knows; the others are in rejected_rows.
select distinct origin, detail
from staged_rejects join staged_inputs using (origin, version_id)
where reason in ('UNKNOWN_ROUND', 'UNKNOWN_BENCHMARK') and ended_at is null
order by all
