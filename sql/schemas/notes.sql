-- What a user has said of a result.
-- target: The key of a run, an attempt or a timing, or PROJECT@COMMIT for all of a commit's timings.
-- kind: note, reproduced, not_reproduced, doubt, outlier or accepted.
-- text: The note itself.
-- written_at: When it was written.
create table notes (target varchar not null, kind varchar, text varchar, written_at timestamptz, load_id varchar);
