-- A file that describes a model, as its Hub repository has it.
-- model: Its Hub id.
-- file_name: config.json or hf_quant_config.json.
-- content: The file.
create table model_files (
    model varchar not null, file_name varchar not null, content json not null, is_private boolean not null,
    version_id integer not null
);
