"""`kwh changes`."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated

import typer

from warehouse.api import changes as api
from warehouse.cli.output import Cells, present, print_cells
from warehouse.cli.render_standings import flag_names
from warehouse.cli.root import ASKING, Format, FormatOption, command, opener
from warehouse.contests.changes import KINDS
from warehouse.core.database import Row
from warehouse.core.units import readable_time, readable_value


@command(ASKING, "kwh changes --since 7d", "kwh changes --since 2025-11-01 --until 2025-12-01 --upstream-time")
def changes(
    context: typer.Context,
    since: Annotated[str, typer.Option(metavar="TIME", help="A UTC date or time, or a span such as 12h or 7d.")] = "7d",
    until: Annotated[str | None, typer.Option(metavar="TIME", show_default="now")] = None,
    upstream_time: Annotated[
        bool, typer.Option("--upstream-time", help="Go by when things happened, not by when they were landed here.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Of each kind.", show_default="15 in a table, else all")
    ] = None,
    form: FormatOption = Format.TABLE,
    board: Annotated[list[str] | None, typer.Option(help="Only this board. May be repeated.")] = None,
    kind: Annotated[
        list[str] | None, typer.Option(help="Only new_run, record, withdrawn or disqualified. May be repeated.")
    ] = None,
) -> None:
    """New runs, records, withdrawals and disqualifications between two times."""
    limit, home = limit or (15 if form is Format.TABLE else None), opener(context)
    answer = api.changes(
        since, until, upstream_time=upstream_time, limit=limit, boards=board or (), kinds=kind or (), home=home
    )
    present(answer, form, _print_changes)


def _print_changes(found: Sequence[Row]) -> None:
    for kind, latest in groupby(found, lambda row: row["change"]):
        print(f"\n{KINDS[kind].capitalize()}")
        print_cells(list(map(_cells, latest)))


def _cells(row: Row) -> Cells:
    who = {name: row[name] for name in ("board", "division", "author")}
    result = {"value": readable_value(row["value"], row["unit"]), "run key": row["run_key"]}
    return {"when (UTC)": readable_time(row["happened_at"]), **who, **result, "flags": flag_names(row["flags"])}
