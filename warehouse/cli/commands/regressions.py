"""`kwh regressions`."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

import typer

from warehouse.api import regressions as api
from warehouse.api.answer import Answer
from warehouse.cli.options import MainBranch, MinChange, ProjectOption
from warehouse.cli.output import present, print_cells
from warehouse.cli.root import OWN, Format, command, opener
from warehouse.core.escaping import printable
from warehouse.core.units import readable_value
from warehouse.errors import UsageError, WarehouseError
from warehouse.projects.gate import verdict_in_words
from warehouse.projects.regressions import FAILURES, ComparedCase
from warehouse.projects.series import short

SLOWER = 3
MARKDOWN_ROWS = 100
"""A pull request's comment has a limit on its size."""


class Layout(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"


@command(OWN, "kwh regressions --project softmax", "kwh regressions --project softmax --base v1.0 -f markdown")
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
    home = opener(context)
    answer = api.regressions(project, base=base, head=head, all=everything, min_change=min_change, main=main, home=home)
    lines = [_cells(row, with_gpu=len(answer.gpus) > 1) for row in answer.rows]
    if form is Layout.MARKDOWN:
        _print_markdown(answer, lines)
    else:
        present(answer, Format(form), lambda _: print_cells(lines))
    if any(answer.failures[state] for state in fatal):
        raise typer.Exit(SLOWER)
    if answer.refusal:
        raise WarehouseError(answer.refusal)


def _cells(row: ComparedCase, with_gpu: bool) -> dict[str, str]:
    return {
        "verdict": verdict_in_words(row),
        "case": row["series"],
        "gpu": row["gpu"] if with_gpu else "",
        "before": readable_value(row["before"], row["unit"]),
        "after": readable_value(row["after"], row["unit"]),
        "change": "" if row["change"] is None else f"{row['change']:+.1%}",
        "against": "" if row["compared_with"] == row["base"] else short(row["compared_with"] or ""),
        "key": row["timing_key"],
    }


def _print_markdown(answer: Answer[ComparedCase], lines: Sequence[dict[str, str]]) -> None:
    print(*map(_escaped, answer.opening), sep="\n\n")
    if lines:
        names = [name for name in lines[0] if name != "key" and any(line[name] for line in lines)]
        table = [
            names,
            ["---"] * len(names),
            *([_escaped(line[name]) for name in names] for line in lines[:MARKDOWN_ROWS]),
        ]
        print("", *(f"| {' | '.join(cells)} |" for cells in table), sep="\n")
    if len(lines) > MARKDOWN_ROWS:
        print(f"\nAnd {len(lines) - MARKDOWN_ROWS:,} more.")
    for note in filter(None, [*answer.closing, answer.refusal]):
        print(f"\n{_escaped(note)}")


def _escaped(text: str) -> str:
    """A kernel's name is no markup, and mentions nobody."""
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text)).replace("@", "@\u200b")
