-- Takes a raw_ table. Adds the file's name, the GPU, the time in µs, and the rejections that every kind shares.
-- No product is recorded, so a name lists all that fit. Old files lack `gfx`, and are read as the upstream reads them.
create temp macro with_gpu(rows) as table
    select
        * exclude (rejection),
        regexp_extract(input, '[^/]*$') as file_name,
        coalesce(gfx, arch, case when cu_num = 256 then 'gfx950' when cu_num in (80, 304) then 'gfx942' end) as chip,
        case
            when chip = 'gfx942' and cu_num = 304 then 'AMD Instinct MI300X or MI325X'
            when chip = 'gfx942' and cu_num = 80 then 'AMD Instinct MI308X'
            when chip = 'gfx950' and coalesce(cu_num, 256) = 256 then 'AMD Instinct MI350X or MI355X'
            when chip = 'gfx1250' then 'AMD Instinct MI400 series' || coalesce(' (' || cu_num || ' CUs)', '')
            else 'AMD ' || chip || ' (' || coalesce(cu_num || ' CUs', 'product not recorded') || ')'
        end as gpu,
        coalesce(us, duration) as time_us,
        coalesce(rejection, case
            when time_us is null then rejected('NO_MEASUREMENT', 'it has no time')
            when time_us = 1 and tflops = 0 then rejected('NO_MEASUREMENT', 'its time of 1.0 is a placeholder')
            when gpu is null then rejected('UNKNOWN_GPU', 'it names no GPU')
        end) as rejection
    from query_table(rows) join (select version_id, input from versions) using (version_id);

create temp macro short_dtype(name, chip) as
    case
        when name = 'fp8' then case when chip = 'gfx942' then 'fp8_e4m3fnuz' else 'fp8_e4m3' end
        when name = 'fp4' then 'mxfp4'
        else name
    end;

-- In blocks of 32 with a shared exponent, these are the MX formats.
create temp macro mx_dtype(name, is_mx) as
    case
        when is_mx and contains(name, 'float4') then 'mxfp4'
        when is_mx and contains(name, 'float8') then 'mxfp8'
        else name
    end;

create temp macro percent_of(text) as
    as_number(rtrim(text, '%')) * case when ends_with(text, '%') then 1 else 100 end;
