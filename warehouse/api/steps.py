"""How did this author get there?"""

from warehouse.api.answer import Answer, Place, opened
from warehouse.contests.code import with_diffs
from warehouse.contests.steps import attempts_of
from warehouse.core.database import Row
from warehouse.home import Home

NO_CODE = "There is no code to compare. `kwh refresh --with-code` lands it, where the source has any."


def steps(
    board: str, author: str, *, division: str | None = None, raw: Home | None = None, home: Place = None
) -> Answer[Row]:
    """An author's rows of `author_attempts`. With `raw`, each has what it changed in the code."""
    with opened(home) as connection:
        rows = attempts_of(connection, board, author, division)
    if not raw:
        return Answer(dict, rows)
    rows = with_diffs(raw, rows)
    return Answer(dict, rows, [NO_CODE] if rows[1:] and all(row["diff"] is None for row in rows) else [])
