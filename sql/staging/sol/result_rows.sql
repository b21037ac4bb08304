-- Every listed submission and every board entry.
-- rejects: a result that is malformed or repeated, or whose kernel is unknown
with judged as (
    select results.* exclude (input, is_private) replace (
        coalesce(
            rejection,
            case
                when kernels.kernel_id is null
                    then rejected('UNKNOWN_KERNEL', 'no sound definition of its kernel was landed')
            end
        ) as rejection
    )
    from with_last_version('result_records') as results left join kernels using (kernel_id)
)

from with_repeats_rejected('judged')
