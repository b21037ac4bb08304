"""`kwh regressions`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Annotated

import typer

from warehouse.cli.app import OWN, Format, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.options import MinChange, ProjectOption
from warehouse.cli.output import print_dicts, print_table, say
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.core.units import readable_value
from warehouse.errors import UsageError
from warehouse.own.lineage import Lineage
from warehouse.own.regressions import (
    FAILURES,
    IDENTITY,
    VERDICTS,
    compare_commits,
    failures,
    is_change,
    renamed_columns,
)
from warehouse.own.series import read_project, short

SLOWER = 3
MARKDOWN_ROWS = 100
"""A pull request's comment has a limit on its size."""


class Layout(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"


@app.command(
    rich_help_panel=OWN,
    epilog=examples("kwh regressions --project softmax", "kwh regressions --project softmax --base v1.0 -f markdown"),
)
def regressions(
    context: typer.Context,
    project: ProjectOption,
    base: Annotated[
        str | None, typer.Option(metavar="REVISION", help="By default the head's nearest measured ancestor.")
    ] = None,
    head: Annotated[
        str | None,
        typer.Option(metavar="REVISION", help="By default git's HEAD, or outside its repository the newest."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List the cases that did not change too.")] = False,
    min_change: MinChange = 5,
    form: Annotated[Layout, typer.Option("--format", "-f", help="markdown is for a pull request.")] = Layout.TABLE,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(metavar="STATES", help=f"Any of {','.join(FAILURES)}. By default slower.", show_default=False),
    ] = None,
) -> None:
    """Compare two commits of your project. Exits 3 if something is slower."""
    fatal = [state.strip().lower() for states in fail_on or ["slower"] for state in states.split(",")]
    if unknown := [state for state in fatal if state not in FAILURES]:
        raise UsageError(f'--fail-on takes {", ".join(FAILURES)}, and not "{unknown[0]}".')
    with opened(home_of(context)) as connection:
        chosen = Lineage(read_project(connection, project)).comparison(base, head)
    compared = []
    if chosen.base:
        compared = compare_commits(chosen.project, chosen.base, chosen.head, min_change / 100, base is not None)
        heading = f"{project}: {short(chosen.head)} against {short(chosen.base)}. {_summary(compared)}"
    else:
        heading = f"{project}: nothing comes before {short(chosen.head)}, so there is nothing to compare yet."
    if all(row["change"] is None for row in compared):
        heading = f"NOTHING WAS COMPARED. {heading}"
    shown, remarks = [row for row in compared if everything or is_change(row)], [*chosen.remarks, *_remarks(compared)]
    if form in (Layout.JSON, Layout.CSV):
        print_dicts(shown, Format(form))
        say("\n".join([heading, *remarks]))
    elif form is Layout.MARKDOWN:
        _print_markdown(heading, shown, remarks, _columns(shown, compared))
    else:
        print(printable(heading))
        if shown:
            columns = _columns(shown, compared) | {"key": [row["timing_key"] for row in shown]}
            print_table(list(columns), zip(*columns.values(), strict=True))
        print(*map(printable, remarks), sep="\n", end="\n" * bool(remarks))
    if any(map(failures(compared).get, fatal)):
        raise typer.Exit(SLOWER)


def _remarks(compared: Sequence[Row]) -> Iterator[str]:
    for text, count in Counter(text for row in compared for text in row["differences"]).most_common(10):
        yield f"{text[0].upper()}{text[1:]}, for {count:,} of the cases."
    for name, count in renamed_columns(compared).most_common(3):
        advice = "" if name in IDENTITY else f" If that is no part of a case, add both commits with --ignore {name}."
        yield f"{count:,} of the cases that vanished differ from a new one only in {name}.{advice}"
    if count := sum(row["is_base_passed_over"] for row in compared):
        yield (
            f"In {count:,} of the cases the base stands apart from the commits before it, so their level was used. "
            "If its change was meant, say so with `kwh note PROJECT@COMMIT TEXT --kind accepted`."
        )
    for row in [row for row in compared if row["drift_verdict"] == "slower"][:10]:
        yield f"{row['series']} has drifted by {row['drift']:+.1%} over the last {row['drift_commits']} commits."


def _verdict(row: Row) -> str:
    if row["state"] == "timed":
        if (row["verdict"], row["drift_verdict"]) == ("same", "slower"):
            return "drifting"
        return "accepted" if row["is_accepted"] else str(row["verdict"])
    return {"failing": f"now {row['status']}".replace("_", " "), "untimed": "not timed"}.get(row["state"]) or str(
        row["state"]
    )


def _summary(compared: Sequence[Row]) -> str:
    counts = Counter(map(_verdict, compared))
    ordered = sorted(counts, key=lambda name: VERDICTS.index(name) if name in VERDICTS else len(VERDICTS))
    return f"{', '.join(f'{counts[name]:,} {name}' for name in ordered)}." if counts else "No case is left to compare."


def _columns(shown: Sequence[Row], compared: Sequence[Row]) -> dict[str, list[str]]:
    columns = {
        "verdict": list(map(_verdict, shown)),
        "case": [row["series"] for row in shown],
        "gpu": [row["gpu"] for row in shown] if len({row["gpu"] for row in compared}) > 1 else [],
        "before": [readable_value(row["before"], row["unit"]) for row in shown],
        "after": [readable_value(row["after"], row["unit"]) for row in shown],
        "change": ["" if row["change"] is None else f"{row['change']:+.1%}" for row in shown],
        "against": [short(row["compared_with"] or "") * (row["compared_with"] != row["base"]) for row in shown],
    }
    return {name: cells for name, cells in columns.items() if any(cells)}


def _print_markdown(heading: str, shown: Sequence[Row], remarks: Sequence[str], columns: dict[str, list[str]]) -> None:
    print(_escaped(heading))
    if shown:
        lines = [list(columns), ["---"] * len(columns)]
        lines += [list(map(_escaped, cells)) for cells in zip(*columns.values(), strict=True)][:MARKDOWN_ROWS]
        print("", *(f"| {' | '.join(cells)} |" for cells in lines), sep="\n")
    for remark in [f"And {len(shown) - MARKDOWN_ROWS:,} more."] * (len(shown) > MARKDOWN_ROWS) + list(remarks):
        print(f"\n{_escaped(remark)}")


def _escaped(text: str) -> str:
    """A kernel's name is no markup, and mentions nobody."""
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text)).replace("@", "@\u200b")
