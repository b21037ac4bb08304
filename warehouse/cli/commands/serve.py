"""`kwh serve`."""

from typing import Annotated

import typer

from warehouse.cli.options import Sources
from warehouse.cli.output import say
from warehouse.cli.root import LOADING, command, home_of


@command(LOADING, "kwh serve", "kwh serve gpumode --every 3600 --port 4300")
def serve(
    context: typer.Context,
    sources: Sources = None,
    every: Annotated[
        int | None, typer.Option(min=1, metavar="SECONDS", help="Run everything this often instead of on its cron.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For the Prefect server and its UI; 0 picks one.")] = 4200,
) -> None:
    """Run the schedules under Prefect until stopped: ingest, build and snapshot."""
    from flows.serve import serve as serve_schedules

    serve_schedules(home_of(context), sources, every, port, say)
