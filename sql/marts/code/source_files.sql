-- Each distinct text of landed code. The text itself stays in raw: `kwh show ID --source` prints it.
-- grain: code_sha256
-- snapshot: follows code_uses
-- code_sha256: Hex SHA-256 of the real bytes.
-- size_bytes: Their number.
-- line_count: How many lines the text has.
select distinct on (code_sha256) code_sha256, size_bytes, line_count, techniques from staged_code
