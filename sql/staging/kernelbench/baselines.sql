-- A problem's time on one host. Problems have been resized under the same name, so the host's folder is an axis.
-- fills: timings
-- rejects: Problems that failed, and those without a time above 0 or a GPU.
with named as (
    select
        record_id, record ->> '$.level' as level, record ->> '$.problem' as problem, record -> '$.times' as times,
        regexp_extract(input, '([^/]*)/[^/]*$', 1) as host,
        regexp_extract(input, '_compile_([^/]*)\.json$', 1) as compiler,
        as_number(times ->> '$.std') as deviation, as_count(times ->> '$.num_trials') as trials
    from raw_records
)

select
    record_id,
    case when json_type(times) = 'NULL' then rejected('OUT_OF_SCOPE', 'the problem failed') end as rejection,
    level || '/' || regexp_replace(problem, '\.py$', '') as operation, 'kernelbench' as family, {'host': host} as axes,
    times ->> '$.hardware' as gpu, 'pytorch' as library,
    case when compiler = '' then 'eager' else 'torch.compile ' || replace(compiler, '_', ' ') end as implementation,
    'cuda_events' as timer, 'mean' as statistic, 'ms' as unit, as_number(times ->> '$.mean') as value,
    2 * deviation / sqrt(nullif(trials, 0)) as margin, trials as sample_count,
    {'min_ms': as_number(times ->> '$.min'), 'max_ms': as_number(times ->> '$.max')} as labels,
    'Its sizes, dtype and PyTorch version are not recorded, and may differ between hosts.' as caveat
from named
