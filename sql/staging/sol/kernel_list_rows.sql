-- The list of kernels. It only says what to fetch, so it is read just to account for its rows.
-- rejects: a kernel without an id
select record_id, version_id, last_version_id, if_missing('id', record ->> 'id', as_id(record ->> 'id')) as rejection
from with_last_version('kernel_records')
where kind = 'kernel_list'
