-- Each listed board's statement and reference.
-- fills: problems
select source, boards.board, statement, reference, listed.is_private
from latest_rows('board_rows') as listed join boards on board_id = row_key
