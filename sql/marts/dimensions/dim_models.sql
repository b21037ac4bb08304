-- Each model whose config has been landed. `kwh model` takes its name.
-- grain: model
-- model: Its Hub id.
-- model_type: Its architecture, as its config names it.
-- config: Its config.json.
-- hf_quant_config: Its hf_quant_config.json, if it has one.
with files as (
    from staged_model_files
    where json_type(content) = 'OBJECT'
    qualify row_number() over (partition by model, file_name order by is_private, version_id desc, origin) = 1
)

select
    model, configs.content ->> 'model_type' as model_type, configs.content as config, sides.content as hf_quant_config,
    configs.origin as source, configs.is_private or sides.is_private is true as is_private
from (from files where file_name = 'config.json') as configs
left join (from files where file_name = 'hf_quant_config.json') as sides using (model)
