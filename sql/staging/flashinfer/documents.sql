-- Every record, classified by what it holds rather than by the folder that it is in.
select
    record_id, version_id, last_version_id, record,
    case
        when not is_object(record) then 'malformed'
        when (record ->> 'evaluation') is not null or (record ->> 'solution') is not null then 'trace'
        when json_exists(record, 'workload') then 'workload'
        when json_exists(record, 'sources') and json_exists(record, 'definition') then 'solution'
        when json_exists(record, 'axes') and json_exists(record, 'name') then 'definition'
        else 'unrelated'
    end as class
from raw_records
