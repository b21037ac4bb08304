-- The records that are not traces.
select record_id, version_id, last_version_id, record, class
from with_last_version('parsed_records')
where class <> 'trace'
