-- The configs of the models that NVIDIA's tool knows. A file is named as in deepseek-ai--DeepSeek-R1_config.json.
-- fills: model_files
-- rejects: Files that are no JSON object.
select
    record_id, version_id, last_version_id,
    case when json_type(record) is distinct from 'OBJECT' then rejected('MALFORMED_FIELD', 'it is no JSON object') end
        as rejection,
    replace(regexp_extract(input, '([^/]+?)_(hf_quant_)?config\.json$', 1), '--', '/') as model,
    regexp_extract(input, '_((hf_quant_)?config\.json)$', 1) as file_name,
    record as content, is_private
from raw_records
