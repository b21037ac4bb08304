-- warn: Files that share a name agree on its content; where they do not, its runs are credited to none of them.
select origin, name, inputs from staged_ambiguous_names order by all
