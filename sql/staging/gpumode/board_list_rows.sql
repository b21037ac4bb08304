-- The site's list of boards, in every version.
select
    version_id,
    number as position,
    format('{}, item {}', input, number) as locator,
    as_id(item ->> 'id') as board_id,
    as_name(item ->> 'name') as board,
    if_missing('id', item ->> 'id', board_id) as rejection
from raw_records, unnest(elements(record -> '$.data.leaderboards')) with ordinality as listed(item, number)
where kind = 'board_list'
