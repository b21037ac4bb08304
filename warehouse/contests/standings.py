"""What `kwh leaderboard` answers: the boards, or one board's standings, be it of kernels or of serving."""

from datetime import UTC, datetime
from itertools import groupby, islice
from typing import NamedTuple

from warehouse.contests import leaderboard
from warehouse.contests.changes import parse_time
from warehouse.contests.serving import serving_boards, serving_standings
from warehouse.core.database import Connection, Row
from warehouse.errors import WarehouseError


class Standings(NamedTuple):
    rows: list[Row]
    moment: datetime | None
    caveats: list[Row]
    is_serving: bool

    @property
    def warnings(self) -> list[str]:
        """The caveats that bear on these rows."""
        return leaderboard.caveats_on(self.caveats, self.rows) if self.caveats else []


def standings_of(
    connection: Connection, board: str | None, at: str | None, division: str | None, limit: int | None
) -> Standings:
    moment = parse_time(at, datetime.now(UTC)) if at and at != "deadline" else None
    if board is None:
        return Standings(leaderboard.boards(connection) + serving_boards(connection), moment, [], False)
    serving = serving_standings(connection, board, moment, division)
    if serving is not None and at != "deadline":
        tables = groupby(serving, lambda row: (row["board"], row["round"], row["division"]))
        return Standings([row for _, table in tables for row in islice(table, limit)], moment, [], True)
    if at == "deadline" and (serving or not (moment := leaderboard.ranked_board(connection, board)["deadline"])):
        raise WarehouseError(f"{board} has no deadline.")
    found = leaderboard.leaderboard(connection, board, moment, division)
    found = [row for row in found if limit is None or row["rank"] <= limit]
    return Standings(found, moment, leaderboard.caveats(connection), False)
