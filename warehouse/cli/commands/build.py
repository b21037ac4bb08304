"""`kwh build`."""

from typing import Annotated

import typer

from warehouse.cli.app import LOADING, app, examples, home_of
from warehouse.cli.outcomes import print_outcomes
from warehouse.cli.output import TerminalProgress


@app.command(rich_help_panel=LOADING, epilog=examples("kwh build", "kwh build --fresh"))
def build(
    context: typer.Context,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ignore everything that earlier builds cached.")] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Build although the warehouse holds rows that raw no longer gives.")
    ] = False,
) -> None:
    """Verify raw and build the warehouse from it. Needs no network."""
    from warehouse import pipeline

    print_outcomes(
        [pipeline.build(home_of(context), fresh=fresh, accept_loss=accept_loss, progress=TerminalProgress())]
    )
