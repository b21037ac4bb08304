-- The timed cases of every per-shape row. A case without a mean failed or did not run.
select
    record_id,
    case_index,
    spec,
    as_amount(mean) as mean_ns,
    as_amount(best) as min_ns,
    as_amount(worst) as max_ns,
    as_amount(std) as std_ns,
    as_count(runs) as sample_count,
    coalesce(status = 'fail', false) as has_failed,
    case
        when mean_ns is null then format('benchmark.{}.mean cannot be read: {}', case_index, left(mean, 80))
        when coalesce(spec, '') = '' then format('benchmark.{}.spec is missing', case_index)
    end as problem
from (select record_id, unnest(cases, recursive := true) from raw_per_shape)
where mean <> ''
