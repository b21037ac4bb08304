-- Which source each text of landed code belongs to.
-- grain: source, code_sha256
-- materialize: view
-- snapshot: skip
-- code_sha256: Hex SHA-256 of the real bytes.
select source, code_sha256 from fact_attempts where code_sha256 is not null
union
select source, unnest(other_files).code_sha256
from dim_implementations join fact_runs using (implementation_digest)
where len(other_files) > 0
