-- The inputs that hold a board which no origin shows to be under its source's terms.
-- materialize: internal
select distinct origin, input
from staged_boards anti join (from staged_boards where is_licensed and not is_private) using (source, board)
where input is not null
