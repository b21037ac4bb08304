"""Reporting how ingests and builds ended."""

from collections.abc import Callable, Iterable

import typer

from warehouse.cli.output import say
from warehouse.core.escaping import printable
from warehouse.journal import Outcome


def print_outcomes(outcomes: Iterable[Outcome], then: Callable[[list[Outcome]], None] = lambda _: None) -> None:
    """Print each outcome as it comes, pass them all to `then`, and exit 1 if any went wrong."""
    printed = []
    for outcome in outcomes:
        for problem in outcome.problems:
            say(printable(f"{outcome.source}: {problem}"))
        line = printable(f"{outcome.source}: {outcome.message}")
        if outcome.ok:
            print(line, flush=True)
        else:
            say(line)
        printed.append(outcome)
    then(printed)
    if not all(outcome.ok for outcome in printed):
        raise typer.Exit(1)
