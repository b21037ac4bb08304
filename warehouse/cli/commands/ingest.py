"""`kwh ingest`."""

from typing import Annotated

import typer

from warehouse.cli.options import AcceptShrink, Gpus, WithCode
from warehouse.cli.outcomes import print_outcomes
from warehouse.cli.progress import TerminalProgress
from warehouse.cli.root import LOADING, command, home_of


@command(LOADING, "kwh ingest sol", "kwh ingest liger --from my_benchmarks.csv", "kwh ingest kernelbot --with-code")
def ingest(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="`kwh status --all` lists them.")],
    address: Annotated[
        str | None,
        typer.Option("--from", metavar="URL_OR_PATH", help="Add private rows from here instead of the usual address."),
    ] = None,
    with_code: WithCode = False,
    accept_shrink: AcceptShrink = False,
    mirror: Annotated[
        bool, typer.Option("--mirror", help="What --from names is a copy of the public upstream, so not private.")
    ] = False,
    gpus: Gpus = None,
) -> None:
    """Land one source in raw, without building."""
    from warehouse import pipeline

    home, progress = home_of(context), TerminalProgress(logs_long_tasks=True)
    outcome = pipeline.ingest(
        home,
        source,
        address,
        with_code=with_code,
        accept_shrink=accept_shrink,
        mirror=mirror,
        gpus=gpus or (),
        progress=progress,
    )
    print_outcomes([outcome])
