"""Printing. Text from an upstream stays text: no markup, no terminal control and no spreadsheet formula."""

import csv
import json
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import Any

from rich.cells import cell_len, set_cell_size

from warehouse.api.answer import Answer, R
from warehouse.cli.root import Format
from warehouse.core.escaping import printable
from warehouse.core.serialising import as_json, unique_names

FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")
NUMBER = re.compile(r"[-+]?\d[\d,]*(\.\d+)?(e[-+]?\d+)?( ?(ns|µs|ms|s|MiB|[kMG]B|%|×|TFLOP/s|GB/s))?")
MEASURED_ROWS = 2000
NARROWEST = 12
WIDEST = 120
Cells = Mapping[str, Any]
"""A line of a table, by the heading of each column."""


def say(message: str) -> None:
    """Progress and problems go to standard error."""
    print(printable(message, keep="\n"), file=sys.stderr, flush=True)


def print_wrapped(text: str) -> None:
    print(textwrap.fill(printable(text), WIDEST, subsequent_indent="    ", break_on_hyphens=False))


def print_rows(names: Sequence[str], rows: Iterable[Sequence[Any]], form: Format) -> None:
    """Streams, so that a large result is never held whole."""
    {Format.TABLE: print_table, Format.CSV: _print_csv, Format.JSON: _print_json_rows}[form](names, rows)


def print_dicts(rows: Sequence[Mapping[str, Any]], form: Format) -> None:
    print_rows(list(rows[0]) if rows else [], [list(row.values()) for row in rows], form)


def present(answer: Answer[R], form: Format, print_as_table: Callable[[Sequence[R]], None]) -> None:
    """The notes stand around a table. Beside JSON or CSV they go to standard error."""
    tell = print_wrapped if form is Format.TABLE else say
    for note in answer.opening:
        tell(note)
    if form is not Format.TABLE:
        print_dicts(answer.rows, form)
    elif answer.rows:
        print_as_table(answer.rows)
    for note in answer.closing:
        tell(note)


def print_table(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    for line in table_lines(names, rows):
        print(line)


def print_cells(lines: Sequence[Cells], least_widths: Mapping[str, int] | None = None) -> None:
    for line in cell_lines(lines, least_widths):
        print(line)


def cell_lines(lines: Sequence[Cells], least_widths: Mapping[str, int] | None = None) -> Iterator[str]:
    """A table without the columns that are empty throughout.

    To fit into WIDEST, the columns of `least_widths` are cut, in its order and no further than it says.
    """
    columns = {name: [printable(_text(line.get(name))) for line in lines] for name in (lines[0] if lines else ())}
    columns = {name: texts for name, texts in columns.items() if any(texts)}
    widths = {name: max(map(cell_len, [name, *texts])) for name, texts in columns.items()}
    for name, least in (least_widths or {}).items():
        if name in columns:
            excess = sum(widths.values()) + 2 * (len(widths) - 1) - WIDEST
            widths[name] = min(widths[name], max(widths[name] - excess, least, len(name)))
            columns[name] = [_cut(text, widths[name]) for text in columns[name]]
    return table_lines(list(columns), zip(*columns.values(), strict=True)) if columns else iter(())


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
            return _cut(text, width)
        return " " * room + text if to_right else text + " " * room

    for line in chain([header, ["─" * width for width in widths]], first, lines):
        yield "  ".join(map(fitted, line, widths, is_numeric)).rstrip()


def _cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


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


def _print_csv(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    def cell(value: Any) -> str:
        text = _text(value) if not isinstance(value, datetime) else value.isoformat()
        guard = "'" if isinstance(value, str | bytes) and FORMULA.match(text) else ""
        return guard + printable(text, keep="" if sys.stdout.isatty() else "\n\t")

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows(map(cell, row) for row in chain([names], rows))


def _print_json_rows(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    keys, separator = unique_names(names), "["
    for row in rows:
        print(separator, json.dumps(as_json(dict(zip(keys, row, strict=True)))), sep="\n", end="")
        separator = ","
    print("[]" if separator == "[" else "\n]")


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | dict | list | tuple):
        return json.dumps(as_json(value), ensure_ascii=False)
    return str(as_json(value) if isinstance(value, bytes) else value)


def print_code(text: str) -> None:
    """Exactly as it is into a file or pipe; on a terminal, without its control characters."""
    sys.stdout.write(printable(text.replace("\r\n", "\n"), keep="\n\t") if sys.stdout.isatty() else text)
