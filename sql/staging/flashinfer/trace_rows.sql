-- Every trace in every version. Files are appended to, so a rerun is another run.
-- rejects: a trace that is malformed or repeated, or whose definition is unknown
with judged as (
    select
        record_id, version_id, last_version_id, row_key,
        coalesce(rejection, case
            when operation not in (select operation from definitions)
                then rejected('UNKNOWN_DEFINITION', 'no definition is named ' || operation)
        end) as rejection
    from with_last_version('parsed_records')
    where class = 'trace'
)

from with_repeats_rejected('judged')
