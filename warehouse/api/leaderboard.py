"""Who leads this board?"""

from datetime import UTC, date, datetime
from itertools import groupby, islice

from warehouse.api.answer import Answer, Place, opened
from warehouse.contests.leaderboard import Board, Standing, boards, ranked_board, standings
from warehouse.contests.serving import ServingResult, serving_boards, serving_standings
from warehouse.core.units import parse_time, readable_time
from warehouse.errors import UsageError, WarehouseError

SAME_HARDWARE = "Sorted by throughput, as published. Only results on the same hardware are ranked against each other."


def leaderboard(
    board: str | None = None,
    *,
    at: str | date | None = None,
    division: str | None = None,
    limit: int | None = None,
    home: Place = None,
) -> Answer[Board] | Answer[Standing] | Answer[ServingResult]:
    """A contest's standings: each author's best, by the contest's own rule. Without a board, the boards.

    division is usually a GPU, such as H100. at is a UTC date or "deadline". limit counts places in each division.
    """
    if limit is not None and limit < 1:
        raise UsageError("--limit takes a number from 1.")
    moment = parse_time(at, datetime.now(UTC)) if at and at != "deadline" else None
    with opened(home) as connection:
        if board is None:
            return Answer(Board, boards(connection) + serving_boards(connection))
        serving = serving_standings(connection, board, moment, division)
        if serving is not None and at != "deadline":
            tables = groupby(serving, lambda row: (row["board"], row["round"], row["division"]))
            results = [row for _, table in tables for row in islice(table, limit)]
            return Answer(ServingResult, results, [SAME_HARDWARE if results else _nothing(board, moment)])
        if at == "deadline" and (serving or not (moment := ranked_board(connection, board)["deadline"])):
            raise WarehouseError(f"{board} has no deadline.")
        rows = [row for row in standings(connection, board, moment, division) if not limit or row["rank"] <= limit]
    warnings = dict.fromkeys(f"Warning: {caveat}" for row in rows for caveat in row["caveats"])
    return Answer(Standing, rows, list(warnings) if rows else [_nothing(board, moment)])


def _nothing(board: str, moment: datetime | None) -> str:
    return f"{board} has no eligible result{f' by {readable_time(moment)} UTC' if moment else ''}."
