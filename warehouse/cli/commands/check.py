"""`kwh check`."""

import shlex
from typing import Annotated

import typer

from warehouse.cli.app import LOADING, app, examples, home_of
from warehouse.cli.output import TerminalProgress, say
from warehouse.escaping import printable


@app.command(rich_help_panel=LOADING, epilog=examples("kwh check liger", "kwh check liger --from my_benchmarks.csv"))
def check(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="SOURCE", show_default=False)],
    address: Annotated[
        str | None, typer.Option("--from", metavar="URL_OR_PATH", help="Instead of the source's own sample.")
    ] = None,
) -> None:
    """Stage one source's sample, check it against the shapes, and leave its tables to query. Lands nothing."""
    from warehouse.check import check_source
    from warehouse.sources.registry import SOURCES, load_settings, source_names

    home, (name,) = home_of(context), [source] if source in SOURCES else source_names([source])
    folder, progress = home.path / "check" / name, TerminalProgress()
    with home.lock("check", progress.note):
        checked = check_source(SOURCES[name], folder, address, settings=load_settings(home), progress=progress)
    for note in checked.notes:
        say(f"{name}: {note}")
    filled = ", ".join(f"{count:,} {shape}" for shape, count in checked.filled.items())
    print(f"{name} keeps the contract: {checked.rows_read:,} rows gave {filled or 'nothing'}.")
    for reason, (count, example) in checked.rejected.items():
        print(printable(f"Rejected as {reason}: {count:,}, such as {example}"))
    largest = max(checked.filled, key=checked.filled.__getitem__, default="rejects")
    print("\nEach model's rows are in the schema models. Try:")
    print(f'  kwh --home {shlex.quote(str(folder))} sql "from {largest}"')
