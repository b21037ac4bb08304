"""`kwh refresh`."""

import typer

from warehouse.cli.app import LOADING, app, examples, home_of
from warehouse.cli.options import AcceptShrink, Sources, WithCode
from warehouse.cli.outcomes import print_outcomes
from warehouse.cli.output import TerminalProgress


@app.command(
    rich_help_panel=LOADING,
    epilog=examples("kwh refresh", "kwh refresh kernelbot gpumode", "kwh refresh kernelbot --with-code"),
)
def refresh(
    context: typer.Context, sources: Sources = None, with_code: WithCode = False, accept_shrink: AcceptShrink = False
) -> None:
    """Ingest the sources, then build if anything changed. One that fails does not stop the others."""
    from warehouse import pipeline

    progress = TerminalProgress()
    print_outcomes(
        pipeline.refreshing(
            home_of(context), sources, with_code=with_code, accept_shrink=accept_shrink, progress=progress
        )
    )
