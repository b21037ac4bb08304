-- Takes a raw_ table. Adds what every kind shares. A rival's row carries cuDNN's version, which is not its own.
-- cudnn_auto's may carry none, and then has that of the other rows of its sweep.
create temp macro with_backend(rows) as table
    select
        * exclude (rejection),
        case
            when starts_with(backend, 'cudnn') then 'cudnn'
            when starts_with(backend, 'flash_attention') then 'flash_attention'
            when backend = 'torch_compile' then 'pytorch'
            else backend
        end as library,
        coalesce(
            list_transform([as_count(cudnn_backend_version)], lambda _n:
                _n // 10000 || '.' || _n // 100 % 100 || '.' || _n % 100)[1],
            nullif(regexp_extract(backend_detail, '^cudnn\w* (?:\w+ )?(\d+\.\d+\.\d+)', 1), '')
        ) as stated_version,
        case when library = 'cudnn' then coalesce(stated_version, max(stated_version) over (partition by version_id)) end
            as version,
        concat_ws(' ', backend, nullif(regexp_replace(backend_detail, '^cudnn\w* ((\w+ )?\d+\.\d+\.\d+( |$))?', ''), ''))
            as implementation,
        case when library <> 'cudnn' then 'Measured by NVIDIA, which makes its rival cuDNN.' end as caveat,
        try_strptime(regexp_extract(input, '_(\d{8}(_\d{6})?)\.csv$', 1), ['%Y%m%d_%H%M%S', '%Y%m%d']) as observed_at,
        {'model': coalesce(model_name, norm_name, case_tag)} as labels,
        coalesce(rejection, case
            when skipped then rejected('NO_MEASUREMENT', 'the benchmark was skipped')
            when not success then rejected('NO_MEASUREMENT', concat_ws(': ',
                'the benchmark failed', left(regexp_extract_all(error_message, '\w*Error: [^\r\n]*')[-1], 200)
            ))
        end) as rejection
    from query_table(rows) join (select version_id, input from versions) using (version_id);

-- Until March 2026, one row timed both.
create temp macro passes_of(profile_pass) as
    case profile_pass when 'both' then ['forward', 'backward'] when 'fwd' then ['forward'] when 'bwd' then ['backward']
    else [null] end;

create temp macro time_of(pass, profile_pass, time_ms, fwd_time_ms, bwd_time_ms) as coalesce(
    case when profile_pass <> 'both' then time_ms end,
    case pass when 'forward' then fwd_time_ms when 'backward' then bwd_time_ms end
);

create temp macro cudnn_dtype(name) as case name when 'fp8' then 'fp8_e4m3' else name end;
