"""`kwh build`."""

from typing import Annotated

import typer

from warehouse.cli.outcomes import print_outcomes
from warehouse.cli.progress import TerminalProgress
from warehouse.cli.root import LOADING, command, home_of


@command(LOADING, "kwh build", "kwh build --fresh", "kwh build --select leads")
def build(
    context: typer.Context,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ignore everything that earlier builds cached.")] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Build although the warehouse holds rows that raw no longer gives.")
    ] = False,
    select: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Rebuild this model and what reads it. May be repeated.")
    ] = None,
) -> None:
    """Verify raw and build the warehouse from it. Needs no network."""
    from warehouse import pipeline

    home, progress = home_of(context), TerminalProgress(logs_long_tasks=True)
    print_outcomes([pipeline.build(home, fresh=fresh, accept_loss=accept_loss, progress=progress, select=select or ())])
