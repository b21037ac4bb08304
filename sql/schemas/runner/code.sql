-- From code/techniques.sql, for each text of landed code.
-- size_bytes: Its size.
-- line_count: How many lines it has.
create table code (
    code_sha256 varchar, size_bytes bigint, line_count bigint, techniques varchar[]
);
