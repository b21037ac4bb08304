"""`kwh retract`."""

from typing import Annotated

import typer

from warehouse.cli.outcomes import print_outcomes
from warehouse.cli.progress import TerminalProgress
from warehouse.cli.root import LOADING, command, home_of


@command(LOADING, "kwh retract kernelbot 20260816T031000123456Z", "kwh retract sol 20260816T031000123456Z --undo")
def retract(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="SOURCE")],
    load_id: Annotated[str, typer.Argument(metavar="LOAD_ID", help="As in the table load_report.")],
    undo: Annotated[bool, typer.Option("--undo", help="Use the load again.")] = False,
) -> None:
    """Go on as if a load had not landed, and build. Raw keeps it."""
    from warehouse import pipeline

    home, progress = home_of(context), TerminalProgress()
    pipeline.retract(home, source, load_id, undo=undo, progress=progress)
    print(f"{source}: load {load_id} {'is in use' if undo else 'is retracted'}.", flush=True)
    print_outcomes([pipeline.build(home, only_if_changed=True, progress=progress)])
