-- What a GPU's product name tells. Families are told apart by word, so "NVIDIA A1000" is no A100.

create temp macro gpu_vendor(product) as
    case
        when regexp_matches(product, '(?i)\b(amd|instinct|radeon|mi\d{2,3}[ax]?)\b') then 'amd'
        when regexp_matches(product, '(?i)\b(nvidia|tesla|geforce|quadro|rtx)\b') then 'nvidia'
        when regexp_matches(product, '(?i)\b(intel|gaudi\d?|arc)\b') then 'intel'
        when regexp_matches(product, '(?i)\b(google|tpu)') then 'google'
        when regexp_matches(product, '(?i)\bapple\b') then 'apple'
        when regexp_matches(product, '(?i)\b(huawei|ascend)') then 'huawei'
    end;

-- Takes gpu, and the table known_gpus. Adds its row for that GPU as `known`; the first pattern that fits wins.
-- With any_vendor, so does a name as short as H100.
create temp macro with_known_gpu(rows, gpus, any_vendor := false) as table
    with _matches as (
        select gpu, arg_min(_gpus, _gpus.priority) as known
        from (select distinct gpu from query_table(rows)), query_table(gpus) as _gpus
        where coalesce(gpu_vendor(gpu) = _gpus.vendor, any_vendor)
            and regexp_matches(gpu, '(?i)\b(' || _gpus.pattern || ')\b')
        group by gpu
    )
    select _rows.*, _matches.known from query_table(rows) as _rows left join _matches using (gpu);
