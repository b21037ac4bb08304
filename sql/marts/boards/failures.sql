-- Each failed attempt, with what its upstream says went wrong.
-- grain: attempt_key
-- cause: A guess from the status and the text: skipped, out_of_memory, timeout, compile_error, illegal_access,
--   missing_dependency, incorrect, runtime_error or unknown.
-- error_text: Its first and last thousand characters. Null where the upstream keeps none.
select
    attempt_key, source, board, division, submission_id, author, status,
    case
        when is_skipped then 'skipped'
        when regexp_matches(said, 'out of memory|outofmemory|out of resource') then 'out_of_memory'
        when regexp_matches(said, 'timed out|^timeout|timeouterror|timeoutexpired') then 'timeout'
        when regexp_matches(said, '^compil|compilation ?(failed|error)|error building extension|syntaxerror|builderror')
            then 'compile_error'
        when regexp_matches(said, 'illegal (memory|instruction)|misaligned address|memory access fault|segmentation fault')
            then 'illegal_access'
        when regexp_matches(said, 'modulenotfounderror|importerror') then 'missing_dependency'
        when regexp_matches(said, '^incorrect|mismatch(ed elements| found)|not match reference') then 'incorrect'
        when regexp_matches(said, '^runtime|traceback|error') then 'runtime_error'
        else 'unknown'
    end as cause,
    error_text, is_private
from (
    select *, lower(concat_ws(' ', status, error_text)) as said
    from fact_attempts
    left join (select origin, attempt_key, error_text from staged_attempts where error_text is not null)
        using (origin, attempt_key)
    where is_failure(status)
)
