"""One author's submissions to a board in order, each with what it changed in the code."""

from warehouse.contests.flags import flags_by
from warehouse.contests.leaderboard import ranked_board
from warehouse.core.database import Connection, Row, rows
from warehouse.core.wording import suggestion
from warehouse.errors import WarehouseError


def attempts_of(connection: Connection, board: str, author: str, division: str | None) -> list[Row]:
    """The author is a name, or an author_key where several share the name."""
    found = ranked_board(connection, board)
    everyone = rows(
        connection,
        "select distinct author_key, author from fact_attempts where source = ? and board = ? order by all",
        [found["source"], found["board"]],
    )
    keys = {
        row["author_key"]
        for row in everyone
        if author.casefold() in (row["author"].casefold(), row["author_key"].casefold())
    }
    if len(keys) > 1:
        raise WarehouseError(f'Several authors are called "{author}". Give one of: {", ".join(sorted(keys))}.')
    if not keys:
        hint = suggestion(
            author, [row["author"] for row in everyone], f"`kwh leaderboard {found['board']}` names some."
        )
        raise WarehouseError(f'Nobody on {found["board"]} is called "{author}". {hint}')
    own = rows(
        connection,
        "from author_attempts where source = ? and board = ? and author_key = ? "
        "order by division nulls last, attempt_number",
        [found["source"], found["board"], keys.pop()],
    )
    chosen = [row for row in own if division is None or (row["division"] or "").casefold() == division.casefold()]
    if not chosen:
        known = ", ".join(sorted({row["division"] for row in own if row["division"]}))
        raise WarehouseError(f'{author} has no submission in the division "{division}". They have: {known}.')
    flags = flags_by(connection, "attempt_key", [row["attempt_key"] for row in chosen])
    return [row | {"flags": flags[row["attempt_key"]]} for row in chosen]
