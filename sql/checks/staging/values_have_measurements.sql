-- fail: A run with a value has a metric in its cohort, and a timing or a measurement of that metric in its manifest.
-- about: runs
select run_key, value
from staged.runs
join (select distinct comparison_key, nullif(metric, '') as metric from staged.cohorts) using (comparison_key)
where value is not null and (
    metric is null
    or not (contains(run_manifest, '"latencyNs":') or contains(run_manifest, '"metric":' || json_text(metric)))
)
