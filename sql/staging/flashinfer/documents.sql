-- Every record, classified by what it holds rather than by the folder that it is in.
select
    record_id, version_id, last_version_id, record,
    case
        when not is_object(record) then 'malformed'
        -- The mid-2025 format gives a workload an empty solution and evaluation, not null ones.
        when (record ->> 'evaluation') not in ('{}', '') or (record ->> 'solution') <> '' then 'trace'
        when json_exists(record, 'workload') then 'workload'
        when json_exists(record, 'sources') and json_exists(record, 'definition') then 'solution'
        when json_exists(record, 'axes') and json_exists(record, 'name') then 'definition'
        else 'unrelated'
    end as class
from raw_records
