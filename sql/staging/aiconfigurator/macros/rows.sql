-- Takes a raw_ table and `files`. Adds what every kind shares. A row's own word goes before its folder's. Whether a row
-- is a copy follows from the last version that had it, since a row can outlast the repetition.
create temp macro with_file(rows, files) as table
    select
        * exclude (rejection, newest_version_id, last_version_id, copy_id),
        coalesce(device, folder_device) as gpu,
        coalesce(lower(framework), folder_framework) as library,
        coalesce(version, folder_version) as library_version,
        case when power > 0 then {'power_w': round(power)::integer} end as labels,
        case
            when table_name = 'computescale' then rejected('OUT_OF_SCOPE', 'it is a difference of two timings')
            when copy_of is not null then rejected('COPY', 'its table has the same times as ' || copy_of)
            else rejection
        end as rejection
    from query_table(rows)
    join (select * exclude (copy_of) from query_table(files)) using (version_id)
    left join raw_endings using (record_id)
    left join (select version_id as copy_id, copy_of from query_table(files) where copy_of is not null)
        on copy_id = coalesce(last_version_id, newest_version_id);

-- Takes record_id, version_id and latency. Gives each version's least time, counting the rows that it kept from earlier
-- ones. Where the upstream has changed timers without saying so, that time tells which was used.
create temp macro least_times(rows) as table
    select _later.version_id, min(least_ms) as least_ms
    from (
        select version_id, last_version_id, min(latency) as least_ms
        from query_table(rows) left join raw_endings using (record_id)
        group by all
    )
    join versions as _first using (version_id)
    join versions as _later
        on _later.history_id = _first.history_id
        and _later.version_id between _first.version_id and coalesce(last_version_id, _later.version_id)
    group by _later.version_id;

-- No collector uses graphs on Intel's GPUs.
create temp macro timer_of(gpu, is_eager) as
    case when is_eager or starts_with(gpu, 'Intel') then 'eager' else 'cuda_graph' end;

-- The collectors of vLLM's attention and gdn changed then (ai-dynamo/aiconfigurator d5bad971c). Builds that are named by
-- a commit came later.
create temp macro is_before_vllm_0_24(version) as
    try_cast(regexp_extract(version, '^v?0\.(\d+)', 1) as integer) < 24;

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
