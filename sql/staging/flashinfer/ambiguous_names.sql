-- The definitions and solutions on which files now disagree.
-- fills: ambiguous_names
with disputed as (
    select 'definition ' || operation as name, inputs from definitions where is_held and not is_curated
    union all
    select format('solution {} of {}', implementation, operation), inputs from solutions where is_held and is_ambiguous
)

select name, array_to_string(sorted_set(inputs), ', ') as inputs from disputed
