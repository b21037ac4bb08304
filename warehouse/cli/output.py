"""Printing. Text from an upstream stays text: no markup, no terminal control and no spreadsheet formula."""

import csv
import json
import math
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain, islice
from time import monotonic
from typing import Any

from rich.cells import cell_len, set_cell_size

from warehouse.cli.app import Format
from warehouse.core.database import Row
from warehouse.core.escaping import printable
from warehouse.core.progress import Progress

FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")
NUMBER = re.compile(r"[-+]?\d[\d,]*(\.\d+)?(e[-+]?\d+)?( ?(ns|µs|ms|s|MiB|[kMG]B|%|×|TFLOP/s|GB/s))?")
MEASURED_ROWS = 2000
NARROWEST = 12
WIDEST = 120


def say(message: str) -> None:
    """Progress and problems go to standard error."""
    print(printable(message, keep="\n"), file=sys.stderr, flush=True)


def print_wrapped(text: str) -> None:
    print(textwrap.fill(printable(text), WIDEST, subsequent_indent="    ", break_on_hyphens=False))


def print_rows(names: Sequence[str], rows: Iterable[Sequence[Any]], form: Format) -> None:
    """Streams, so that a large result is never held whole."""
    {Format.TABLE: print_table, Format.CSV: _print_csv, Format.JSON: _print_json_rows}[form](names, rows)


def print_dicts(rows: Sequence[Row], form: Format) -> None:
    print_rows(list(rows[0]) if rows else [], [list(row.values()) for row in rows], form)


def print_table(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    for line in table_lines(names, rows):
        print(line)


def print_columns(names: Sequence[str], lines: Sequence[Sequence[str | None]]) -> None:
    """A table without the columns that are empty throughout."""
    if columns := {name: cells for name, *cells in zip(names, *lines, strict=True) if any(cells)}:
        print_table(list(map(str, columns)), zip(*columns.values(), strict=True))


def table_lines(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """The header, a rule and then each row. Cells are cut only on a terminal."""
    lines = ([printable(_text(value)) for value in row] for row in rows)
    header, first = [printable(name) for name in names], list(islice(lines, MEASURED_ROWS))
    widths = [max(map(cell_len, column)) for column in zip(header, *first, strict=True)]
    is_numeric = [all(NUMBER.fullmatch(row[n]) for row in first if row[n]) for n in range(len(names))]
    is_terminal = sys.stdout.isatty()
    if is_terminal:
        _narrow(widths, is_numeric, shutil.get_terminal_size().columns)

    def fitted(text: str, width: int, to_right: bool) -> str:
        room = width - cell_len(text)
        if room < 0 and is_terminal and not to_right:
            return set_cell_size(text, width - 1) + "…"
        return " " * room + text if to_right else text + " " * room

    for line in chain([header, ["─" * width for width in widths]], first, lines):
        yield "  ".join(map(fitted, line, widths, is_numeric)).rstrip()


def shortened(columns: dict[str, list[str]], least: dict[str, int]) -> dict[str, list[str]]:
    """Fitted into WIDEST by cutting the columns of `least`, in its order and no further than it says."""
    widths = {name: max(map(cell_len, map(printable, [name, *texts]))) for name, texts in columns.items()}
    for name in (name for name in least if name in widths):
        excess = sum(widths.values()) + 2 * (len(widths) - 1) - WIDEST
        widths[name] = min(widths[name], max(widths[name] - excess, least[name], len(name)))

    def cut(text: str, width: int) -> str:
        return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"

    return {name: [cut(printable(text), widths[name]) for text in texts] for name, texts in columns.items()}


def _narrow(widths: list[int], is_numeric: Sequence[bool], available: int) -> None:
    texts = [n for n, numeric in enumerate(is_numeric) if not numeric]
    if texts and sum(widths) + 2 * (len(widths) - 1) > available:
        for limit in range(min(available, max(widths)), NARROWEST - 1, -1):
            for n in texts:
                widths[n] = min(widths[n], limit)
            if sum(widths) + 2 * (len(widths) - 1) <= available:
                break


def print_fields(title: str, fields: Iterable[tuple[str, Any]]) -> None:
    """A titled block of labelled values. Those that the data does not hold are left out."""
    if known := [(label, value) for label, value in fields if value not in (None, "", [])]:
        print(f"\n{title}")
        for label, value in known:
            print(f"  {printable(label):<18} {printable(_text(value))}")


def print_json(value: Any) -> None:
    print(json.dumps(as_json(value), indent=2))


def _print_csv(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    def cell(value: Any) -> str:
        text = _text(value) if not isinstance(value, datetime) else value.isoformat()
        guard = "'" if isinstance(value, str | bytes) and FORMULA.match(text) else ""
        return guard + printable(text, keep="" if sys.stdout.isatty() else "\n\t")

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows(map(cell, row) for row in chain([names], rows))


def unique_names(names: Sequence[str]) -> list[str]:
    return [name if name not in names[:n] else f"{name}_{n + 1}" for n, name in enumerate(names)]


def _print_json_rows(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    keys, separator = unique_names(names), "["
    for row in rows:
        print(separator, json.dumps(as_json(dict(zip(keys, row, strict=True)))), sep="\n", end="")
        separator = ","
    print("[]" if separator == "[" else "\n]")


def as_json(value: Any) -> Any:
    """The value as JSON can hold it."""
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    return value if value is None or isinstance(value, str | int) else str(value)


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | dict | list | tuple):
        return json.dumps(as_json(value), ensure_ascii=False)
    return str(as_json(value) if isinstance(value, bytes) else value)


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


def print_code(text: str) -> None:
    """Exactly as it is into a file or pipe; on a terminal, without its control characters."""
    sys.stdout.write(printable(text.replace("\r\n", "\n"), keep="\n\t") if sys.stdout.isatty() else text)


def print_labelled(names: Sequence[str], rows: Sequence[Sequence[Any]], labels: Sequence[str]) -> None:
    """A table, with a last column only if the source's terms do not cover some row."""
    if any(labels):
        names, rows = [*names, "rights"], [[*row, text] for row, text in zip(rows, labels, strict=True)]
    print_table(names, rows)
