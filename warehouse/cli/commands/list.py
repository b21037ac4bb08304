"""`kwh list`."""

from enum import StrEnum
from typing import Annotated

import typer

from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.output import say
from warehouse.cli.render_list import print_kind, print_overview
from warehouse.timings.inventory import Inventory
from warehouse.timings.unloaded import how_to_load


class Kind(StrEnum):
    GPUS = "gpus"
    OPERATIONS = "operations"
    DTYPES = "dtypes"
    LIBRARIES = "libraries"
    BOARDS = "boards"
    TABLES = "tables"


@app.command(
    rich_help_panel=ASKING,
    epilog=examples("kwh list", "kwh list dtypes --gpu h100 --operation gemm", "kwh list operations --gpu h100"),
)
def list(
    context: typer.Context,
    kind: Annotated[Kind | None, typer.Argument(help="Default: some of each.", show_default=False)] = None,
    gpu: Annotated[str | None, typer.Option(help="Only what was measured on this GPU.")] = None,
    operation: Annotated[str | None, typer.Option(help="Only what was measured of this operation.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """The GPUs, operations, dtypes, libraries, boards and tables that there are, and the sizes that were measured.

    With --gpu or --operation, the tables are the upstreams' files and not the warehouse's.
    """
    with opened(home_of(context)) as connection:
        inventory = Inventory(connection, gpu, operation)
        if kind:
            print_kind(kind, getattr(inventory, kind)(), form)
        else:
            print_overview({each.value: getattr(inventory, each)() for each in Kind}, form)
        if unloaded := how_to_load(connection, gpu, only_if_left_out=True):
            say(unloaded)
