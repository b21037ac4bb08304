-- Each staged serving run that repeats another, with the run that is kept. A public run never gives way to a private one.
-- materialize: scratch
with runs as (
    select
        *, coalesce(config, model) as same_model,
        -- The measurer's own first, and then the copy that tells the most.
        row_number() over (
            order by is_private, withdrawn_at is not null, copy_of is not null, speculation is null, observed_at is null,
                gpus is null, version is null, run_key
        ) as place
    from served_runs
    where project is null and tpot_ms is not null
),

pairs as (
    select copy.run_key, copy.origin, kept.run_key as kept_key, kept.place, abs(ln(copy.tpot_ms / kept.tpot_ms)) as gap
    from runs as copy join runs as kept using (same_model, gpu, library, dtype, nominal_input_tokens, nominal_output_tokens)
    where kept.place < copy.place and copy.concurrency is not distinct from kept.concurrency and (
        -- Copies are often rounded to two decimals.
        (copy.copy_of is not null or copy.origin <> kept.origin)
            and abs(copy.tpot_ms - kept.tpot_ms) < 0.006 and abs(copy.ttft_ms - kept.ttft_ms) < 0.006
        or copy.copy_of = kept.origin and (
            abs(copy.tpot_ms - kept.mean_tpot_ms) < 0.006
            -- A copy may have the mean where the measurer gives only the median.
            or copy.observed_at = kept.observed_at and kept.mean_tpot_ms is null and case
                when copy.is_disaggregated
                    then kept.is_disaggregated and gap < 0.05 and copy.gpus = kept.gpus is not false
                else not kept.is_disaggregated and gap < 0.15 and (copy.tp, copy.ep, copy.dp) = (kept.tp, kept.ep, kept.dp)
            end
        )
    )
)

select run_key, origin, arg_min(kept_key, (is_copy_too, gap, place)) as kept_key
from (select *, kept_key in (select run_key from pairs) as is_copy_too from pairs)
group by run_key, origin
