"""`kwh status`."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated

import typer

from warehouse.cli.output import Cells, print_dicts, say
from warehouse.cli.root import LOADING, Format, FormatOption, command, home_of
from warehouse.core.escaping import printable
from warehouse.core.units import readable_age, readable_size
from warehouse.status import Status, disk_use, statuses


@command(LOADING, "kwh status", "kwh status --format json")
def status(
    context: typer.Context,
    form: FormatOption = Format.TABLE,
    everything: Annotated[bool, typer.Option("--all", help="List sources that were never landed too.")] = False,
) -> None:
    """Each source's last load, age, counts, size and problems. Exits 1 if one is stale, failed or held."""
    home, now = home_of(context), datetime.now(UTC)
    found = [entry for entry in statuses(home, now) if everything or entry.state != "never"]
    if not found:
        say(f"Nothing has been landed in {home.path}. Run `kwh refresh`, or `kwh demo` to look around.")
    if form is not Format.TABLE:
        print_dicts([asdict(entry) for entry in found], form)
    elif found:
        print_dicts([_cells(entry, now) for entry in found], form)
        print("On disk: " + ", ".join(f"{name} {readable_size(size)}" for name, size in disk_use(home).items()) + ".")
        for entry in found:
            for problem in entry.problems:
                print(printable(f"{entry.source}: {problem}"))
    if not all(entry.ok for entry in found):
        raise typer.Exit(1)


def _cells(entry: Status, now: datetime) -> Cells:
    ages = {"checked": readable_age(entry.checked_at, now), "changed": readable_age(entry.loaded_at, now)}
    counts = {"loads": entry.loads, "runs": entry.runs, "timings": entry.timings or None, "rejected": entry.rejected}
    sizes = {"raw": readable_size(entry.raw_bytes), "cache": readable_size(entry.cache_bytes)}
    return {"source": entry.source, "state": entry.state, **ages, **counts, "out of scope": entry.out_of_scope, **sizes}
