"""Commands that write and check snapshots."""

from typing import Annotated

import typer

from warehouse.cli.app import SHARING, app, examples, home_of
from warehouse.cli.output import TerminalProgress
from warehouse.errors import WarehouseError


@app.command(
    rich_help_panel=SHARING,
    epilog=examples(
        "kwh export",
        "kwh export s3://bucket/kernels --redistributable-only",
        "kwh export --source kernelbot --with-code",
    ),
)
def export(
    context: typer.Context,
    destination: Annotated[
        str | None, typer.Argument(metavar="DEST", help="A folder or an fsspec URL.", show_default="HOME/snapshots")
    ] = None,
    source: Annotated[list[str] | None, typer.Option(help="Only what this source measured. May be repeated.")] = None,
    redistributable_only: Annotated[
        bool,
        typer.Option(
            "--redistributable-only", help="Leave out private rows, local paths and whatever may not be passed on."
        ),
    ] = False,
    with_code: Annotated[bool, typer.Option("--with-code", help="Include landed code.")] = False,
) -> None:
    """Write a dated, immutable folder of Parquet, and print its location."""
    from warehouse.snapshots.export import export as write

    sources = [name for names in source or [] for name in names.split(",")]
    print(write(
        home_of(context), destination, sources=sources, redistributable_only=redistributable_only, with_code=with_code,
        progress=TerminalProgress(),
    ))  # fmt: skip


@app.command(
    rich_help_panel=SHARING, epilog=examples("kwh verify data/snapshots/latest", "kwh verify s3://bucket/kernels")
)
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
