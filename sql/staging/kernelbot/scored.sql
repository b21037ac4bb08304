-- The flat rows that are runs.
select
    attempt_key, board, runner, submission_id, submitted_at, score_seconds, file_name, code_sha256, manifest_sha256,
    manifest_size
from attempts
where not is_per_shape and is_contending and status = 'passed'
