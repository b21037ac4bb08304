-- The site's list of boards.
-- rejects: a board without an id
select
    record_id, version_id, last_version_id,
    as_id(record ->> 'id') as board_id,
    as_name(record ->> 'name') as board,
    if_missing('id', record ->> 'id', board_id) as rejection
from raw_records
where kind = 'board_list'
