"""`kwh check`."""

import json
import shlex
from typing import Annotated

import typer

from warehouse.cli.output import Cells, print_cells, print_wrapped, say
from warehouse.cli.progress import TerminalProgress
from warehouse.cli.root import LOADING, command, home_of
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.core.units import bound_of, readable_rate, readable_value
from warehouse.core.wording import readable_axes


@command(LOADING, "kwh check liger", "kwh check liger --from my_benchmarks.csv")
def check(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="SOURCE")],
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
    verdict = "can be loaded, but looks wrong" if checked.warnings else "keeps the contract"
    print(f"{name} {verdict}: {checked.rows_read:,} rows gave {filled or 'nothing'}.")
    for warning in checked.warnings:
        print_wrapped(f"Warning: {warning}")
    for reason, (count, example) in checked.rejected.items():
        print(printable(f"Rejected as {reason}: {count:,}, such as {example}"))
    if checked.examples:
        print()
        print_cells(list(map(_example, checked.examples)), {"shape": 30, "gpu": 12})
    largest = max(checked.filled, key=checked.filled.__getitem__, default="rejects")
    print("\nEach model's rows are in the schema models. Try:")
    print(f'  kwh --home {shlex.quote(str(folder))} sql "from {largest}"')


def _example(timing: Row) -> Cells:
    return {
        "value": readable_value(timing["value"], timing["unit"]),
        "throughput": readable_rate(timing["tflops"], timing["gb_per_s"], bound_of(timing, None)),
        **{name: timing[name] for name in ("library", "gpu", "family")},
        "shape": readable_axes(json.loads(timing["axes"])),
    }
