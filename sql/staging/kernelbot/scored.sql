-- The flat rows that are runs, in whatever mode.
select
    attempt_key, board, runner, coalesce(mode, 'unknown') as mode, submission_id, submitted_at, score_seconds,
    file_name, code_sha256, manifest_sha256, manifest_size
from attempts
where not is_per_shape and score_seconds is not null and status = 'passed'
