-- A timing for each measurement. A project stands where a library would.
-- fills: timings
-- rejects: Nothing of its own: a file that cannot be read does not land.
-- incremental: versions
with cases as (
    select record_id, unnest(json_transform(record, '{
        "operation": "VARCHAR", "family": "VARCHAR", "axes": "JSON", "dtype": "VARCHAR", "weight_dtype": "VARCHAR",
        "output_dtype": "VARCHAR", "gpu": "VARCHAR", "software": "JSON", "implementation": "VARCHAR", "timer": "VARCHAR",
        "protocol": "JSON", "metric": "VARCHAR", "statistic": "VARCHAR", "unit": "VARCHAR", "value": "DOUBLE",
        "margin": "DOUBLE", "sample_count": "BIGINT", "status": "VARCHAR", "at": "VARCHAR", "project": "VARCHAR",
        "commit": "VARCHAR", "labels": "JSON"
    }'))
    from raw_records
    where kind in ('results', 'serving')
)

select * exclude ("at"), as_time("at") as observed_at, project as library, if_missing('project', project, true) as rejection
from cases
