"""`kwh regressions`."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

import typer

from warehouse.cli.app import OWN, Format, app, examples, home_of
from warehouse.cli.opening import opened
from warehouse.cli.options import MainBranch, MinChange, ProjectOption
from warehouse.cli.output import print_dicts, print_table, say
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.core.units import readable_value
from warehouse.errors import UsageError, WarehouseError
from warehouse.projects.gate import judge, verdict_in_words
from warehouse.projects.lineage import Lineage
from warehouse.projects.regressions import FAILURES, failures, is_change
from warehouse.projects.series import read_project, short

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
        str | None, typer.Option(metavar="REVISION", help="By default the main branch where the head left it.")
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
    main: MainBranch = None,
) -> None:
    """Compare two commits of your project. Exits 3 if something is slower, and 1 if it cannot judge."""
    fatal = [state.strip().lower() for states in fail_on or ["slower"] for state in states.split(",")]
    if unknown := [state for state in fatal if state not in FAILURES]:
        raise UsageError(f'--fail-on takes {", ".join(FAILURES)}, and not "{unknown[0]}".')
    with opened(home_of(context)) as connection:
        judged = judge(Lineage(read_project(connection, project), main), base, head, min_change / 100)
    compared, heading, remarks = judged.cases, judged.heading, judged.remarks
    shown = [row for row in compared if everything or is_change(row)]
    if form in (Layout.JSON, Layout.CSV):
        print_dicts(shown, Format(form))
        say("\n".join([heading, *remarks]))
    elif form is Layout.MARKDOWN:
        _print_markdown(heading, shown, [*remarks, *filter(None, [judged.not_judged])], _columns(shown, compared))
    else:
        print(printable(heading))
        if shown:
            columns = _columns(shown, compared) | {"key": [row["timing_key"] for row in shown]}
            print_table(list(columns), zip(*columns.values(), strict=True))
        for remark in remarks:
            print(printable(remark))
    if any(map(failures(compared).get, fatal)):
        raise typer.Exit(SLOWER)
    if judged.not_judged:
        raise WarehouseError(judged.not_judged)


def _columns(shown: Sequence[Row], compared: Sequence[Row]) -> dict[str, list[str]]:
    columns = {
        "verdict": list(map(verdict_in_words, shown)),
        "case": [row["series"] for row in shown],
        "gpu": [row["gpu"] for row in shown] if len({row["gpu"] for row in compared}) > 1 else [],
        "before": [readable_value(row["before"], row["unit"]) for row in shown],
        "after": [readable_value(row["after"], row["unit"]) for row in shown],
        "change": ["" if row["change"] is None else f"{row['change']:+.1%}" for row in shown],
        "against": ["" if row["compared_with"] == row["base"] else short(row["compared_with"] or "") for row in shown],
    }
    return {name: cells for name, cells in columns.items() if any(cells)}


def _print_markdown(heading: str, shown: Sequence[Row], remarks: Sequence[str], columns: dict[str, list[str]]) -> None:
    print(_escaped(heading))
    if shown:
        lines = [list(columns), ["---"] * len(columns)]
        lines += [list(map(_escaped, cells)) for cells in zip(*columns.values(), strict=True)][:MARKDOWN_ROWS]
        print("", *(f"| {' | '.join(cells)} |" for cells in lines), sep="\n")
    if len(shown) > MARKDOWN_ROWS:
        print(f"\nAnd {len(shown) - MARKDOWN_ROWS:,} more.")
    for remark in remarks:
        print(f"\n{_escaped(remark)}")


def _escaped(text: str) -> str:
    """A kernel's name is no markup, and mentions nobody."""
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text)).replace("@", "@\u200b")
