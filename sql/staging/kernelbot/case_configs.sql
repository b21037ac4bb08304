-- The per-shape rows, each with a number for the board, mode and hardware that it ran under.
select *, dense_rank() over (order by board, mode, gpu, devices) as config
from (
    select
        record_id, attempt_key, submission_id, board, status, submitted_at, score_seconds, file_name,
        code_sha256, manifest_sha256, manifest_size, has_log,
        coalesce(mode, 'unknown') as mode,
        coalesce(gpu, 'unknown') as gpu,
        greatest(devices, 1) as devices
    from attempts
    where is_per_shape
)
