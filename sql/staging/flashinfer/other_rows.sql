-- Records that are neither definitions, solutions nor traces. A workload is sound, and no run.
-- rejects: what is not a JSON object, and what is out of scope
select
    record_id, version_id, last_version_id,
    case class
        when 'malformed' then if_not_object(record)
        when 'unrelated' then rejected('OUT_OF_SCOPE', 'not a definition, solution, workload or trace')
    end as rejection
from documents
where class in ('malformed', 'unrelated', 'workload')
