-- The manifests that runs refer to, by their verified digests.
select table_name, digest, manifest, fields, manifest::json -> 'spec' as spec
from lines
where rejection is null and digest is not null and table_name not in ('benchmark_runs', 'serving_runs')
qualify row_number() over (partition by table_name, digest order by is_private, record_id desc) = 1
