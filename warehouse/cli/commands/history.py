"""`kwh history`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer

from warehouse.api import history as api
from warehouse.cli.options import MinChange, ProjectOption, plot_option
from warehouse.cli.output import Cells, present, print_cells, say
from warehouse.cli.root import OWN, Format, FormatOption, command, opener
from warehouse.core.escaping import printable
from warehouse.core.units import readable_time, readable_value
from warehouse.core.wording import counted
from warehouse.projects.history import HistoryPoint, series_name
from warehouse.projects.series import short

SHORT_SERIES = 12
MOST_PANELS = 8


@command(OWN, "kwh history --project softmax", "kwh history --project softmax --only n=4096 --plot history.png")
def history(
    context: typer.Context,
    project: ProjectOption,
    only: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Only series with this in their name. May be repeated.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every commit of a long series.")] = False,
    min_change: MinChange = 5,
    plot: Annotated[Path | None, plot_option("the series")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Each series of your project by commit, with the commits at which it changed."""
    answer = api.history(project, only=only or (), min_change=min_change, home=opener(context))
    if plot:
        _draw(answer.series, plot)
    present(answer, form, lambda _: _print_series(answer.series, everything))


def _draw(series: Sequence[Sequence[HistoryPoint]], path: Path) -> None:
    from warehouse.cli.charts import draw_histories

    timed = [points for points in series if any(point["value"] for point in points)] or list(series)
    drawn = sorted(timed, key=lambda points: -max(abs(point["change"] or 0) for point in points))[:MOST_PANELS]
    draw_histories({series_name(points[0]): points for points in drawn}, path)
    if len(drawn) < len(timed):
        say(f"It has the {len(drawn)} of {len(timed):,} series that changed most; --only picks others.")


def _remarks(point: HistoryPoint) -> Iterator[str]:
    if point["is_change"]:
        yield f"change: {point['verdict']}, {point['change']:+.1%}"
    if point["drift"]:
        yield f"drift: {point['drift_verdict']}, {point['drift']:+.1%} over {point['drift_commits']} commits"
    if point["is_accepted"]:
        yield "accepted"
    if point["is_outlier"]:
        yield "outlier, ignored"
    if point["value"] is None:
        yield point["status"]
    yield from point["differences"]


def _cells(point: HistoryPoint) -> Cells:
    when = {"commit": short(point["commit"]), "time (UTC)": readable_time(point["at"])}
    return {**when, "value": readable_value(point["value"], point["unit"]), "": "; ".join(_remarks(point))}


def _print_series(series: Sequence[Sequence[HistoryPoint]], everything: bool) -> None:
    for points in series:
        changes, shown = sum(point["is_change"] for point in points), points
        if not everything and len(points) > SHORT_SERIES:
            inner = pairwise(points[1:])
            shown = [points[0], *(p for p, after in inner if any(_remarks(p)) or after["is_change"]), points[-1]]
        counts = f"{counted(len(points), 'commit')}, {counted(changes, 'change') if changes else 'no changes'}"
        hint = " (--all lists every commit)" if len(shown) < len(points) else ""
        print("\n" + printable(f"{series_name(points[0])} · {counts}{hint}"))
        print_cells(list(map(_cells, shown)))
