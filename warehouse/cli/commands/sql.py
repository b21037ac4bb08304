"""Ad-hoc, read-only SQL."""

import contextlib
import sys
import time
from collections.abc import Iterator
from typing import Annotated, Any

import duckdb
import typer

from warehouse.cli.dot_commands import HELP, Display, run_dot_command
from warehouse.cli.output import print_rows, say
from warehouse.cli.root import ASKING, Format, FormatOption, command, home_of, opener
from warehouse.core.database import Connection
from warehouse.core.read_only import ReadOnly, is_query, read_only
from warehouse.core.stopping import reraise_stop
from warehouse.errors import WarehouseError
from warehouse.home import Home

READING = ("SELECT", "EXPLAIN")


@command(
    ASKING,
    'kwh sql "select source, count(*) from results group by all"',
    'kwh sql "from standings" --format csv',
    "kwh sql",
)
def sql(
    context: typer.Context,
    query: Annotated[
        str | None,
        typer.Argument(metavar="QUERY", help="Without one: a prompt, or standard input.", show_default=False),
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Run read-only SQL on the warehouse."""
    home, display = home_of(context), Display(form)
    with opener(context).connect() as connection, read_only(connection) as reader:
        if query is None and sys.stdin.isatty():
            _prompt(reader, home, display)
        elif query is None:
            for statement in _statements(iter(sys.stdin)):
                _run(reader, statement, display)
        else:
            _run(reader, query, display)


def _run(reader: ReadOnly, text: str, display: Display) -> None:
    connection = reader.connection
    if text.lstrip().startswith("."):
        run_dot_command(connection, text, display)
        return
    started = time.monotonic()
    try:
        for statement in connection.extract_statements(text):
            reader.check(statement.query)
            cursor = connection.execute(statement)
            kind = statement.type.name
            if kind in (*READING, "CALL", "PRAGMA", "EXECUTE") or (kind == "MULTI" and is_query(statement.query)):
                _print(cursor, display.form)
        if display.is_timed:
            say(f"Run time: {time.monotonic() - started:.3f} s")
    except (duckdb.Error, RuntimeError) as error:
        reraise_stop(error)
        if "configuration has been locked" in str(error):
            setting = str(error).partition('"')[2].partition('"')[0] or "that setting"
            raise WarehouseError(f"kwh sql is read-only, so it does not change {setting}.") from None
        lines = [line for line in str(error).splitlines() if line.strip()]
        raise WarehouseError("\n".join(line for line in lines[:2] if not line.startswith("LINE"))) from None


def _print(cursor: Connection, form: Format) -> None:
    def rows() -> Iterator[tuple[Any, ...]]:
        while batch := cursor.fetchmany(2048):
            yield from batch

    print_rows([column[0] for column in cursor.description], rows(), form)


def _statements(lines: Iterator[str], pending: list[str] | None = None) -> Iterator[str]:
    """Lines gathered up to a closing semicolon; one inside a string or a comment does not count."""
    pending = [] if pending is None else pending
    for line in lines:
        if not pending and line.strip().rstrip(";") in (".quit", ".exit", "\\q", "quit", "exit"):
            return
        if pending or line.strip():
            pending.append(line.rstrip("\n"))
            text = "\n".join(pending)
            tokens = duckdb.tokenize(text)
            if text.startswith(".") or (tokens and text.encode()[tokens[-1][0] :].startswith(b";")):
                pending.clear()
                yield text
    if pending:
        yield "\n".join(pending)


def _prompt(reader: ReadOnly, home: Home, display: Display) -> None:
    pending: list[str] = []

    def typed() -> Iterator[str]:
        while True:
            try:
                yield input("...> " if pending else "kwh> ")
            except KeyboardInterrupt:
                pending.clear()
                print()
            except EOFError:
                pending.clear()
                return

    say(HELP)
    with _history(home):
        for statement in _statements(typed(), pending):
            try:
                _run(reader, statement, display)
            except WarehouseError as error:
                say(str(error))
            except KeyboardInterrupt:
                say("Interrupted.")


@contextlib.contextmanager
def _history(home: Home) -> Iterator[None]:
    try:
        import readline
    except ImportError:  # Windows has none, and its console keeps a history itself.
        yield
        return
    path = home.path / ".sql_history"
    with contextlib.suppress(OSError):
        readline.read_history_file(path)
    readline.set_history_length(1000)
    try:
        yield
    finally:
        if home.database.exists():  # A snapshot is immutable.
            with contextlib.suppress(OSError):
                readline.write_history_file(path)
