-- What each addition learnt from git.
-- keeps: project, commits
-- rejects: A record without a project.
select
    record_id, version_id, last_version_id, if_missing('project', record ->> 'project', true) as rejection,
    record ->> 'project' as project,
    json_transform(record -> 'commits', '[{"commit": "VARCHAR", "parents": ["VARCHAR"], "is_on_main": "BOOLEAN"}]') as commits
from raw_records
where kind = 'commits'
