-- The kernels that runs measure.
-- implementation_manifest: The canonical text that hashes to implementation_digest.
-- licence: The code's own licence. Null if unknown.
-- other_files: Its files besides the entry file.
-- made_from: From an incremental model: the hash of the row that it was made from.
create table implementations (
    implementation_digest varchar not null, implementation_manifest varchar not null, operation_digest varchar,
    implementation varchar, language varchar, licence varchar, file_name varchar, code_sha256 varchar,
    other_files struct(path varchar, code_sha256 varchar)[], made_from ubigint
);
