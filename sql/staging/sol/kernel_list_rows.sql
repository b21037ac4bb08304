-- The list of kernels. It only says what to fetch, so it is read just to account for its rows.
select
    version_id,
    number as position,
    format('{}, item {}', input, number) as locator,
    if_missing('id', kernel ->> 'id', as_id(kernel ->> 'id')) as rejection
from raw_records, unnest(elements(record -> '$.data.kernels')) with ordinality as listed(kernel, number)
where kind = 'kernel_list'
