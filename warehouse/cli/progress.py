"""Progress on a terminal, or in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from warehouse.cli.output import say
from warehouse.core.escaping import printable
from warehouse.core.progress import Progress

SECONDS_BETWEEN_LINES = 5


class TerminalProgress(Progress):
    """Bars on a terminal. Elsewhere the notes and, with `logs_long_tasks`, a line now and then."""

    def __init__(self, *, logs_long_tasks: bool = False) -> None:
        self._bars: Any = None
        self._logs_long_tasks = logs_long_tasks

    def note(self, message: str) -> None:
        say(message)

    @contextmanager
    def task(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        if not sys.stderr.isatty() or not total:
            yield _logged(label, total) if total and self._logs_long_tasks else lambda amount: None
            return
        from rich import progress
        from rich.console import Console

        self._bars = bars = self._bars or progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        task = bars.add_task(printable(label), total=total)
        bars.start()
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()


def _logged(label: str, total: int) -> Callable[[int], None]:
    done, logged_at = 0, monotonic()

    def advance(amount: int) -> None:
        nonlocal done, logged_at
        done += amount
        if monotonic() - logged_at >= SECONDS_BETWEEN_LINES:
            say(f"{printable(label)}: {done / total:.0%}")
            logged_at = monotonic()

    return advance
