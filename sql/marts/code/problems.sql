-- Each board's statement and reference code, where its source's terms allow passing them on. SOL's do not.
-- grain: source, board
-- snapshot: with code
-- statement: The problem, in words.
-- reference: The code that a result is checked against.
select source, board, statement, reference, is_private
from staged_problems semi join (from dim_sources where is_redistributable) using (source)
where statement is not null or reference is not null
qualify row_number() over (partition by source, board order by is_private, precedence, statement, reference) = 1
