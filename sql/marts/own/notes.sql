-- Your notes on results. They are private, and change no rank.
-- grain: load_id, target
-- target: The key of a run, an attempt or a timing, or PROJECT@COMMIT for all of a commit's timings.
-- kind: note, reproduced, not_reproduced, doubt, outlier (not a point of its series) or accepted (a step that was meant).
-- text: The note itself.
-- written_at: When it was written.
-- load_id: The load that holds it. `kwh retract local LOAD_ID` takes it back.
select origin as source, target, kind, text, written_at, load_id from staged_notes
