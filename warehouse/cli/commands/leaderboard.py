"""`kwh leaderboard`."""

from typing import Annotated, Any

import typer

from warehouse.api import leaderboard as api
from warehouse.api.answer import Answer
from warehouse.cli.output import present
from warehouse.cli.render_standings import print_boards, print_serving, print_standings
from warehouse.cli.root import ASKING, Format, FormatOption, command, opener
from warehouse.contests.leaderboard import Standing


@command(
    ASKING,
    "kwh leaderboard",
    "kwh leaderboard trimul --division H100",
    "kwh leaderboard nvfp4_gemv --at deadline",
    "kwh leaderboard llama2-70b-99 --division offline",
)
def leaderboard(
    context: typer.Context,
    board: Annotated[
        str | None, typer.Argument(metavar="BOARD", help="Without one, the boards are listed.", show_default=False)
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="DATE", help='As of this UTC date or time, or "deadline".')] = None,
    division: Annotated[str | None, typer.Option(help='Only this one, such as H100 or "B200 v1.1".')] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only this many places of each division.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """A board's standings: each author's best, by the upstream's own rule."""
    answer: Answer[Any] = api.leaderboard(board, at=at, division=division, limit=limit, home=opener(context))
    if answer.row_type is Standing and answer.rows and form is Format.TABLE:
        print_standings(answer.rows)  # Each of its notes stands under the division that it is about.
    else:
        present(answer, form, print_boards if board is None else print_serving)
