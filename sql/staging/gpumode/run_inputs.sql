-- All that goes into each entry's run. Its cohort follows from its board, runner and mode.
select
    attempt_key, board, runner, mode, submission_id, submitted_at, score_seconds, file_name,
    null::varchar as code_sha256, null::varchar as manifest_sha256, null::bigint as manifest_size
from attempts
