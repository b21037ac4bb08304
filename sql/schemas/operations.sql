-- What is computed.
-- operation_manifest: The canonical text that hashes to operation_digest.
-- description: The source's description of it.
create table operations (
    operation_digest varchar not null, operation_manifest varchar not null, operation varchar, description varchar,
    is_curated boolean default true
);
