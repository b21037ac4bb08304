-- Each note.
-- fills: notes
-- rejects: A note without a target.
select
    record_id, version_id, last_version_id, if_missing('target', record ->> 'target', true) as rejection,
    coalesce(record ->> 'target', '') as target, record ->> 'kind' as kind, record ->> 'text' as text,
    as_time(record ->> 'at') as written_at, load_id
from raw_records join (select version_id, load_id from versions) using (version_id)
where raw_records.kind = 'note'
