"""`kwh history`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from warehouse.cli.app import OWN, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.options import MinChange, ProjectOption, plot_option
from warehouse.cli.output import print_dicts, print_table, say
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.core.units import readable_time, readable_value
from warehouse.errors import WarehouseError
from warehouse.projects.history import history_of
from warehouse.projects.lineage import Lineage
from warehouse.projects.series import read_project, short

SHORT_SERIES = 12
MOST_PANELS = 8


@app.command(
    rich_help_panel=OWN,
    epilog=examples("kwh history --project softmax", "kwh history --project softmax --only n=4096 --plot history.png"),
)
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
    with opened(home_of(context)) as connection:
        whole = read_project(connection, project)
    known = Lineage(whole).history()
    if others := len(whole.commits) - len(known.commits):
        say(f"Left out {others:,} commit{'s' * (others > 1)} that git does not have among HEAD's ancestors.")
    chosen = [
        series
        for series in known.series
        if series.points
        and all(f"{word}{' ' * ('=' in word)}".lower() in f"{_name(series.described)} ".lower() for word in only or [])
    ]
    if not chosen:
        raise WarehouseError(f"{project} has no series{' with those words' * bool(only)}.")
    histories = [history_of(series, min_change / 100) for series in chosen]
    if plot:
        _draw(histories, plot)
    if form is not Format.TABLE:
        print_dicts([point for points in histories for point in points], form)
        return
    for points in histories:
        _print_series(points, everything)


def _name(row: Row) -> str:
    return f"{row['series']} · {row['gpu']}"


def _draw(histories: Sequence[list[Row]], path: Path) -> None:
    from warehouse.cli.charts import draw_histories

    timed = [points for points in histories if any(point["value"] for point in points)] or list(histories)
    drawn = sorted(timed, key=lambda points: -max(abs(point["change"] or 0) for point in points))[:MOST_PANELS]
    draw_histories({_name(points[0]): points for points in drawn}, path)
    some = f" It has the {len(drawn)} of {len(timed):,} series that changed most; --only picks others."
    say(f"Drew {path}.{some * (len(drawn) < len(timed))}")


def _remark(point: Row) -> str:
    remarks: list[Any] = [
        point["is_change"] and f"change: {point['verdict']}, {point['change']:+.1%}",
        point["drift"]
        and f"drift: {point['drift_verdict']}, {point['drift']:+.1%} over {point['drift_commits']} commits",
        point["is_accepted"] and "accepted",
        point["is_outlier"] and "outlier, ignored",
        point["value"] is None and point["status"],
    ]
    return "; ".join(filter(None, [*remarks, *point["differences"]]))


def _print_series(points: Sequence[Row], everything: bool) -> None:
    changes = sum(point["is_change"] for point in points)
    counts = f"{len(points):,} commit{'s' * (len(points) != 1)}, {changes or 'no'} change{'s' * (changes != 1)}"
    shown = [
        point
        for point, following in zip(points, [*points[1:], None], strict=True)
        if everything
        or len(points) <= SHORT_SERIES
        or _remark(point)
        or point is points[0]
        or not following
        or following["is_change"]
    ]
    print(
        "\n" + printable(f"{_name(points[0])} · {counts}{' (--all lists every commit)' * (len(shown) < len(points))}")
    )
    print_table(
        ["commit", "time (UTC)", "value", ""],
        [
            [short(p["commit"]), readable_time(p["at"]), readable_value(p["value"], p["unit"]), _remark(p)]
            for p in shown
        ],
    )
