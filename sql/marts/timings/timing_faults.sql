-- Each slice of a library's table that cannot be trusted. Its timings are kept, and have no rank. A slice is the rows
-- of one file with one kernel, version and set of dtypes, with or without a window.
-- grain: slice_key
-- slice_key: Identifies the slice.
-- is_windowed: Whether its attention has a sliding window.
-- reason: The strongest evidence: ADMITTED_FAULT, BEATS_PEAK, FLAT_TIME, AS_FAST_AS_WINDOWED or BROKEN_FILE.
-- timings: How many timings it has.
-- impossible: How many of them are over 10% beyond the GPU's peak.
-- explanation: The evidence, in words and figures.
with worst_shapes as (
    select workload_id, readable_axes(axes) as worst_shape from build.timing_workloads
    where workload_id in (select worst.workload_id from build.timing_verdicts where reason is not null)
)

select
    md5(concat_ws(' ', config_id, counts.workload_id, input, counts.load_id)) as slice_key,
    configs.source, input, configs.family, operation, gpu, library, version, implementation, timer, counts.dtype,
    counts.input_dtype, counts.scaling, is_windowed, reason, counts.timings, coalesce(len(impossible), 0) as impossible,
    concat_ws(' ',
        case reason
            when 'ADMITTED_FAULT' then admission
            when 'FLAT_TIME' then format(
                'Its time does not grow with the work: among {:,} shapes that should keep the GPU busy, '
                'twice the work takes {:.2f} times as long at the median.', busy, pow(2, busy_growth)
            )
            when 'AS_FAST_AS_WINDOWED' then format(
                'Without a window it takes {:.2f} times as long as with a window of at most an eighth of the length '
                '(the median of {:,} shapes), and its time does not grow with the square of the length.', twin_ratio, twins
            )
            when 'BROKEN_FILE' then 'Another slice of its file beats the GPU''s peak, and ' || coalesce(
                format(
                    'this one takes {:.2f} times as long as in version {} (the median of {:,} shapes).',
                    time_ratio, earlier_version, shared_shapes
                ),
                'all of its slices that an earlier version has are far faster than they were there.'
            )
        end,
        format(
            '{:,} of its {:,} timings are over {}% beyond the GPU''s peak. The worst is {:.1f} times as fast as the '
            'hardware allows{}, at {}.',
            len(impossible), verdicts.timings, (100 * (peak_margin() - 1))::integer, worst.excess,
            coalesce(': ' || readable_ns(worst.ns), ''), worst_shape
        )
    ) as explanation,
    is_private
from build.timing_verdicts as verdicts
join build.timing_counts as counts using (config_id, last_version_id, kind_id)
join build.timing_configs as configs using (config_id)
left join worst_shapes on worst_shapes.workload_id = worst.workload_id
where reason is not null
