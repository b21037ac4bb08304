-- As `code`, for each of raw's code files. It outlasts changes of other SQL, since it may take gigabytes to make.
-- file: The file's checksum.
-- size_bytes: Its size.
-- line_count: How many lines it has.
create table analysed_code (
    file varchar, code_sha256 varchar, size_bytes bigint, line_count bigint, techniques varchar[]
);
