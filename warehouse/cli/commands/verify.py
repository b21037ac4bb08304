"""`kwh verify`."""

from typing import Annotated

import typer

from warehouse.cli.progress import TerminalProgress
from warehouse.cli.root import SHARING, command
from warehouse.errors import WarehouseError


@command(SHARING, "kwh verify data/snapshots/latest", "kwh verify s3://bucket/kernels")
def verify(
    snapshot: Annotated[
        str,
        typer.Argument(
            metavar="SNAPSHOT", help="A snapshot, or a place whose latest one is meant.", show_default=False
        ),
    ],
) -> None:
    """Check every file of a snapshot against its checksum."""
    from warehouse.snapshots.read import verify as check

    location, problems = check(snapshot, TerminalProgress())
    if problems:
        raise WarehouseError("\n".join(f"{location}: {problem}" for problem in problems))
    print(f"{location} is whole.")
