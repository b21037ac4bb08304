-- Your notes on results. They are private, and change no rank.
-- grain: load_id, target
-- target: The key of a run, an attempt or a timing, or PROJECT@COMMIT for all of a commit's timings.
-- kind: note, reproduced, not_reproduced, doubt, outlier (not a point of its series) or accepted (a step that was meant).
-- text: The note itself.
-- written_at: When it was written.
-- load_id: The load that holds it. `kwh retract local LOAD_ID` takes it back.
-- former_target: The key that it was written on, if a later release has corrected that timing and changed its key.
select
    origin as source, coalesce(timing_key, target) as target, kind, text, written_at, load_id, former_key as former_target
from staged_notes
left join build.renamed_keys((
    select list(target) from staged_notes where split_part(target, ':', 1) in (select source from corrected_axes)
)) on former_key = target
