"""The command that writes the HTML report."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from warehouse.cli.options import IncludePrivate
from warehouse.cli.progress import TerminalProgress
from warehouse.cli.root import SHARING, command, home_of


@command(
    SHARING, "kwh report", "kwh report --redistributable-only --out site/index.html", "kwh --home data/snapshots report"
)
def report(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write it.")] = Path("kwh-report.html"),
    redistributable_only: Annotated[
        bool, typer.Option("--redistributable-only", help="Also leave out whatever the sources' terms forbid.")
    ] = False,
    include_private: IncludePrivate = False,
) -> None:
    """Write one offline HTML page of every source and board, and print its path."""
    from warehouse.report import write_report

    home, target, now = home_of(context), out.expanduser().absolute(), datetime.now(UTC)
    audience = {"include_private": include_private, "redistributable_only": redistributable_only}
    write_report(home, target, now, progress=TerminalProgress(), **audience)
    print(target)
