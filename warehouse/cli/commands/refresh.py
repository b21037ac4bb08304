"""`kwh refresh`."""

import typer

from warehouse.cli.options import AcceptShrink, Gpus, Sources, WithCode
from warehouse.cli.outcomes import print_outcomes
from warehouse.cli.progress import TerminalProgress
from warehouse.cli.root import LOADING, command, home_of


@command(LOADING, "kwh refresh", "kwh refresh aiconfigurator --gpu h200", "kwh refresh kernelbot --with-code")
def refresh(
    context: typer.Context,
    sources: Sources = None,
    with_code: WithCode = False,
    accept_shrink: AcceptShrink = False,
    gpus: Gpus = None,
) -> None:
    """Ingest the sources, then build if anything changed. One that fails does not stop the others."""
    from warehouse import pipeline
    from warehouse.alerts import send_alerts

    home, progress = home_of(context), TerminalProgress(logs_long_tasks=True)
    steps = pipeline.refreshing(
        home, sources, with_code=with_code, accept_shrink=accept_shrink, gpus=gpus or (), progress=progress
    )
    print_outcomes(steps, then=lambda outcomes: send_alerts(home, outcomes, progress.note))
