"""`kwh changes`."""

from datetime import UTC, datetime
from itertools import groupby
from typing import Annotated

import typer

from warehouse.cli.app import ASKING, Format, FormatOption, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.output import print_dicts, print_table
from warehouse.contests import changes as changes_answer
from warehouse.contests.changes import parse_time
from warehouse.contests.flags import flags_by
from warehouse.core.units import readable_time, readable_value
from warehouse.errors import UsageError


@app.command(
    rich_help_panel=ASKING,
    epilog=examples("kwh changes --since 7d", "kwh changes --since 2025-11-01 --until 2025-12-01 --upstream-time"),
)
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
    now = datetime.now(UTC)
    start, end = parse_time(since, now), parse_time(until, now) if until else now
    if start > end:
        raise UsageError("--since is later than --until.")
    with opened(home_of(context)) as connection:
        found = changes_answer.changes(
            connection,
            start,
            end,
            upstream_time,
            limit or (15 if form is Format.TABLE else None),
            board or (),
            kind or (),
        )
        flags = flags_by(connection, "run_key", [row["run_key"] for row in found.latest if form is Format.TABLE])
    if form is not Format.TABLE:
        print_dicts(found.latest, form)
        return
    names = {"new_run": "new runs", "record": "records", "withdrawn": "withdrawn", "disqualified": "disqualified"}
    counts = ", ".join(f"{found.counts[each]:,} {name}" for each, name in names.items() if each in found.counts)
    print(f"From {readable_time(start)} to {readable_time(end)} UTC: {counts}.")
    for each, group in groupby(found.latest, lambda row: row["change"]):
        latest = list(group)
        print(
            f"\n{names[each].capitalize()}"
            + (f": the latest {len(latest)}" if len(latest) < found.counts[each] else "")
        )
        print_table(
            ["when (UTC)", "board", "division", "author", "value", "run key", "flags"],
            [
                [
                    readable_time(r["happened_at"]),
                    r["board"],
                    r["division"],
                    r["author"],
                    readable_value(r["value"], r["unit"]),
                    r["run_key"],
                    ", ".join(flag["flag"] for flag in flags[r["run_key"]]),
                ]
                for r in latest
            ],
        )
