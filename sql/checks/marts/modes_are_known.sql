-- warn: Every mode is a known one; results in another are runs under a protocol of their own, outside the standings.
select distinct source, mode from staged_attempts where has_unknown_mode and withdrawn_at is null order by all
