"""`kwh regressions`."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

import typer

from warehouse.cli.app import OWN, Format, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.options import MinChange, ProjectOption
from warehouse.cli.output import print_dicts, print_table, say
from warehouse.database import Row
from warehouse.escaping import printable
from warehouse.own.regressions import VERDICTS, commits_to_compare, compare_commits, is_change
from warehouse.own.series import read_project, short
from warehouse.units import readable_value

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
    base: Annotated[str | None, typer.Option(metavar="COMMIT", help="By default the one before the head.")] = None,
    head: Annotated[str | None, typer.Option(metavar="COMMIT", help="By default the newest.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="List the cases that did not change too.")] = False,
    min_change: MinChange = 5,
    form: Annotated[Layout, typer.Option("--format", "-f", help="markdown is for a pull request.")] = Layout.TABLE,
) -> None:
    """Compare two commits of your project. Exits 3 if something is slower."""
    with opened(home_of(context)) as connection:
        known = read_project(connection, project)
    base, head = commits_to_compare(known, base, head)
    compared = compare_commits(known, base, head, min_change / 100) if base else []
    shown = [row for row in compared if everything or is_change(row)]
    if base:
        heading = f"{project}: {short(head)} against {short(base)}. {_summary(compared)}"
    else:
        heading = f"{project}: nothing comes before {short(head)}, so there is nothing to compare yet."
    remarks = [
        f"{text[0].upper()}{text[1:]}, for {count:,} of the cases."
        for text, count in Counter(text for row in compared for text in row["differences"]).most_common(10)
    ]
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
    if any(row["verdict"] == "slower" for row in compared):
        raise typer.Exit(SLOWER)


def _verdict(row: Row) -> str:
    if row["state"] == "timed":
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
