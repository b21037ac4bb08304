"""`kwh leaderboard`."""

from typing import Annotated

import typer

from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.output import print_dicts, print_labelled, say
from warehouse.cli.render_standings import print_serving, print_standings
from warehouse.contests.standings import standings_of
from warehouse.core.database import Row
from warehouse.core.units import readable_time


@app.command(
    rich_help_panel=ASKING,
    epilog=examples(
        "kwh leaderboard",
        "kwh leaderboard trimul --division H100",
        "kwh leaderboard nvfp4_gemv --at deadline",
        "kwh leaderboard llama2-70b-99 --division offline",
    ),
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
    with opened(home_of(context)) as connection:
        standings = standings_of(connection, board, at, division, limit)
    found, moment, caveats, is_serving = standings
    if form is not Format.TABLE:
        print_dicts(found, form)
        for explanation in standings.warnings:
            say(f"Warning: {explanation}")
    elif board is None:
        print_labelled(
            ["source", "board", "divisions", "authors", "attempts", "deadline"],
            [
                [
                    r["source"],
                    r["board"],
                    ", ".join(r["divisions"]),
                    r["authors"],
                    r["attempts"],
                    readable_time(r["deadline"]),
                ]
                for r in found
            ],
            [_board_label(row) for row in found],
        )
    elif found and is_serving:
        print_serving(found)
    elif found:
        print_standings(found, caveats)
    else:
        say(f"{board} has no eligible result{f' by {readable_time(moment)} UTC' if moment else ''}.")


def _board_label(board: Row) -> str:
    labels = [f"{board['private_attempts']:,} private"] * bool(board["private_attempts"])
    return ", ".join(labels + ["terms not known"] * board["is_unlicensed"])
