"""`kwh note`."""

from typing import Annotated

import typer

from warehouse.cli.outcomes import print_outcomes
from warehouse.cli.progress import TerminalProgress
from warehouse.cli.root import OWN, command, home_of, opener
from warehouse.core.escaping import printable
from warehouse.errors import UsageError, WarehouseError
from warehouse.projects.notes import Kind, targets_of


@command(
    OWN,
    'kwh note kernelbot:3700 "201 µs on our MI300X" --kind reproduced',
    'kwh note softmax@3f2a9c1 "The runner was busy" --kind outlier',
)
def note(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="ID", help="What `kwh show` takes, or PROJECT@COMMIT.")],
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    kind: Annotated[
        Kind, typer.Option(help="An outlier leaves its series, and an accepted step is no regression.")
    ] = Kind.NOTE,
) -> None:
    """Record a reproduction or a doubt on any result, privately. It changes no rank."""
    from warehouse import pipeline
    from warehouse.projects.adding import add_note

    home, progress = home_of(context), TerminalProgress()
    if not text.strip():
        raise UsageError("A note needs a text.")
    with opener(context).connect() as connection:
        targets = targets_of(connection, name.strip(), kind)
    if not home.database.exists():
        raise WarehouseError(f"{home.path} is a snapshot, which takes no notes.")
    load_id = add_note(home, targets, kind, text, progress)
    print(printable(f"Noted on {', '.join(targets)}. To take it back: kwh retract local {load_id}"))
    print_outcomes([pipeline.build(home, only_if_changed=True, progress=progress)])
