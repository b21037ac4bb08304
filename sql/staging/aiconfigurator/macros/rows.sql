-- Takes a raw_ table and `files`. Adds what every kind shares. A row's own word goes before its folder's.
create temp macro with_file(rows, files) as table
    select
        * exclude (rejection),
        coalesce(device, folder_device) as gpu,
        coalesce(lower(framework), folder_framework) as library,
        coalesce(version, folder_version) as library_version,
        case when power > 0 then {'power_w': round(power)::integer} end as labels,
        case
            when table_name = 'computescale' then rejected('OUT_OF_SCOPE', 'it is a difference of two timings')
            when copy_of is not null then rejected('COPY', 'its table has the same times as ' || copy_of)
            else rejection
        end as rejection
    from query_table(rows) join query_table(files) using (version_id);

create temp macro timer_of(is_eager) as case when is_eager then 'eager' else 'cuda_graph' end;

-- One name stands for the dtypes of both inputs and weights, and sometimes for a kernel too.
create temp macro input_dtype_of(name) as
    case
        when name in ('fp8', 'fp8_block', 'fp8_static', 'w4afp8') then 'fp8_e4m3'
        when name = 'sq' then 'int8'
        when name in ('int8_wo', 'int4_wo') or starts_with(name, 'w4a16') then 'bf16'
        when starts_with(name, 'w4a8_mxfp4_mxfp8') then 'mxfp8'
        else name
    end;

create temp macro weight_dtype_of(name) as
    case
        when name = 'int8_wo' then 'int8'
        when name in ('int4_wo', 'w4afp8') then 'int4'
        when contains(name, '_mxfp4') then 'mxfp4'
    end;

create temp macro scaling_of(name) as case when name = 'fp8_block' then 'block' end;

create temp macro kernel_of(kernel_source, dtype) as
    case
        when regexp_matches(dtype, '^w4a(16_mxfp4|8_mxfp4_mxfp8)_') then concat_ws(' ', kernel_source, dtype)
        else kernel_source
    end;
