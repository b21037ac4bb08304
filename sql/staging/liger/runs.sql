-- A run for each row. There may be many, so manifests are written out in canonical order.
-- fills: runs
-- joins: as written
select
    row_key as run_key, row_key as attempt_key, comparison_key, implementation_digest, 'passed' as status,
    median as value,
    abs(p80 - p20) / 2 as spread,
    to_milliseconds(submitted_at) as observed_at,
    concat(
        '{"apiVersion":"kernelindex.dev/v1alpha1","kind":"BenchmarkRun","spec":{"environmentDigest":"',
        environment_digest, '","implementationDigest":"', implementation_digest, '",',
        case when has_value then concat('"measurements":[', concat_ws(',',
            quantile_json(metric, 'median', unit, median), quantile_json(metric, 'p20', unit, p20),
            quantile_json(metric, 'p80', unit, p80)
        ), '],') end,
        '"observedAt":"', iso_time(submitted_at), '","protocolDigest":"', protocol_digest,
        '","sourceNative":{"benchmark":', json_text(operation),
        ',"source":"liger-kernel"},"status":"passed","workloadDigest":"', workload_digest, '"}}'
    ) as run_manifest,
    digest_of(run_manifest) as run_digest
from (select *, median is not null as has_value from benchmarks)
join methods using (mode, measure, unit, gpu)
join cohort_keys using (case_id, method_id, has_value)
join (select operation, author, version, implementation_digest from implementations) using (operation, author, version)
