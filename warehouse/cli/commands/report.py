"""The command that writes the HTML report."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from warehouse.cli.app import SHARING, app, examples, home_of
from warehouse.cli.opening import explaining_older
from warehouse.cli.options import IncludePrivate
from warehouse.cli.output import TerminalProgress


@app.command(
    rich_help_panel=SHARING,
    epilog=examples(
        "kwh report", "kwh report --redistributable-only --out site/index.html", "kwh --home data/snapshots report"
    ),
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

    target = out.expanduser().absolute()
    with explaining_older(home_of(context)):
        write_report(
            home_of(context),
            target,
            datetime.now(UTC),
            include_private=include_private,
            redistributable_only=redistributable_only,
            progress=TerminalProgress(),
        )
    print(target)
