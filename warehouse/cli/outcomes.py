"""Reporting how ingests and builds ended."""

from collections.abc import Iterable

import typer

from warehouse.cli.output import say
from warehouse.escaping import printable
from warehouse.journal import Outcome


def print_outcomes(outcomes: Iterable[Outcome]) -> None:
    """Print each outcome as it comes, and exit 1 if any went wrong."""
    all_ok = True
    for outcome in outcomes:
        for problem in outcome.problems:
            say(printable(f"{outcome.source}: {problem}"))
        line = printable(f"{outcome.source}: {outcome.message}")
        if outcome.ok:
            print(line, flush=True)
        else:
            say(line)
        all_ok &= outcome.ok
    if not all_ok:
        raise typer.Exit(1)
