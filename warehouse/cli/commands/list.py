"""`kwh list`."""

from collections.abc import Sequence
from typing import Annotated, Any, get_args

import typer

from warehouse.api.inventory import inventory
from warehouse.cli.output import present, print_cells, print_wrapped
from warehouse.cli.root import ASKING, Format, FormatOption, command, opener
from warehouse.core.wording import readable_values
from warehouse.timings.inventory import Entry, Kind


@command(ASKING, "kwh list", "kwh list dtypes --gpu h100 --operation gemm", "kwh list operations --gpu h100")
def list_(
    context: typer.Context,
    kind: Annotated[Kind | None, typer.Argument(help="Default: some of each.", show_default=False)] = None,
    gpu: Annotated[str | None, typer.Option(help="Only what was measured on this GPU.")] = None,
    operation: Annotated[str | None, typer.Option(help="Only what was measured of this operation.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """The GPUs, operations, dtypes, libraries, boards, models and tables that there are, and the measured sizes.

    With --gpu or --operation, the tables are the upstreams' files and not the warehouse's.
    """
    present(
        inventory(kind, gpu=gpu, operation=operation, home=opener(context)), form, _print_kind if kind else _print_all
    )


def _print_all(found: Sequence[Entry]) -> None:
    for kind in get_args(Kind):
        print_wrapped(f"{kind}: {readable_values((row['name'] for row in found if row['kind'] == kind), 14)}")
    _print_ranges(found)


def _print_kind(found: Sequence[Entry]) -> None:
    lines = [{name: _text(value) for name, value in row.items() if name != "axes"} for row in found]
    print_cells(lines, {"comment": 20, "gpus": 20, "versions": 20})
    _print_ranges(found)


def _print_ranges(found: Sequence[Entry]) -> None:
    if operations := {row["name"]: axes for row in found if (axes := row.get("axes"))}:
        print("\nThe least and greatest sizes")
    for operation, axes in operations.items():
        ranges = (f"{name}={low}..{high}" if high > low else f"{name}={low}" for name, (low, high) in axes.items())
        print_wrapped(f"{operation}: {' '.join(ranges)}")


def _text(value: Any) -> Any:
    """A list's last entry comes first, since the newest version should survive a cut."""
    if isinstance(value, list):
        return ", ".join(reversed(value))
    return f"{value:,}" if type(value) is int else value
