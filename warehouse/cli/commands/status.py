"""`kwh status`."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated

import typer

from warehouse.cli.app import LOADING, Format, FormatOption, app, examples, home_of
from warehouse.cli.output import print_dicts, print_table, say
from warehouse.core.escaping import printable
from warehouse.core.units import readable_age, readable_size


@app.command(rich_help_panel=LOADING, epilog=examples("kwh status", "kwh status --format json"))
def status(
    context: typer.Context,
    form: FormatOption = Format.TABLE,
    everything: Annotated[bool, typer.Option("--all", help="List sources that were never landed too.")] = False,
) -> None:
    """Each source's last load, age, counts, size and problems. Exits 1 if one is stale, failed or held."""
    from warehouse.status import disk_use, statuses

    home, now = home_of(context), datetime.now(UTC)
    found = [entry for entry in statuses(home, now) if everything or entry.state != "never"]
    if not found:
        say(f"Nothing has been landed in {home.path}. Run `kwh refresh`, or `kwh demo` to look around.")
    if form is not Format.TABLE:
        print_dicts([asdict(entry) for entry in found], form)
    elif found:
        print_table(
            [
                "source",
                "state",
                "checked",
                "changed",
                "loads",
                "runs",
                "timings",
                "rejected",
                "out of scope",
                "raw",
                "cache",
            ],
            [
                [
                    e.source,
                    e.state,
                    readable_age(e.checked_at, now),
                    readable_age(e.loaded_at, now),
                    e.loads,
                    e.runs,
                    e.timings or None,
                    e.rejected,
                    e.out_of_scope,
                    readable_size(e.raw_bytes),
                    readable_size(e.cache_bytes),
                ]
                for e in found
            ],
        )
        print("On disk: " + ", ".join(f"{name} {readable_size(size)}" for name, size in disk_use(home).items()) + ".")
        for entry in found:
            for problem in entry.problems:
                print(printable(f"{entry.source}: {problem}"))
    if not all(entry.ok for entry in found):
        raise typer.Exit(1)
