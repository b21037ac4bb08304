"""`kwh export`."""

from typing import Annotated

import typer

from warehouse.cli.options import IncludePrivate
from warehouse.cli.progress import TerminalProgress
from warehouse.cli.root import SHARING, command, home_of


@command(
    SHARING,
    "kwh export",
    "kwh export s3://bucket/kernels --redistributable-only",
    "kwh export --source kernelbot --with-code",
)
def export(
    context: typer.Context,
    destination: Annotated[
        str | None, typer.Argument(metavar="DEST", help="A folder or an fsspec URL.", show_default="HOME/snapshots")
    ] = None,
    source: Annotated[list[str] | None, typer.Option(help="Only what this source measured. May be repeated.")] = None,
    redistributable_only: Annotated[
        bool,
        typer.Option("--redistributable-only", help="Also leave out whatever the sources' terms forbid."),
    ] = False,
    with_code: Annotated[bool, typer.Option("--with-code", help="Include landed code.")] = False,
    include_private: IncludePrivate = False,
) -> None:
    """Write a dated, immutable folder of Parquet, and print its location."""
    from warehouse.snapshots.export import export as write

    sources = [name for names in source or [] for name in names.split(",")]
    location = write(
        home_of(context),
        destination,
        sources=sources,
        include_private=include_private,
        redistributable_only=redistributable_only,
        with_code=with_code,
        progress=TerminalProgress(),
    )
    print(location)
