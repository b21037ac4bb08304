"""Working with DuckDB: connections, attached files, rows and quoting."""

import contextlib
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

from warehouse.core.stopping import make_stoppable
from warehouse.errors import WarehouseError, first_line
from warehouse.home import Home

Connection = duckdb.DuckDBPyConnection
Parameters = Sequence[Any] | Mapping[str, Any] | None
Row = dict[str, Any]
# DuckDB has no error type for a locked file. Its words differ on POSIX, on Windows and inside one process.
IN_USE = re.compile("Conflicting lock|Could not set lock.*temporarily unavailable|already open in|file handle conflict")


def open_warehouse(home: Home) -> Connection:
    """Read-only. It keeps seeing the build that it opened, and never blocks a newer one."""
    if not home.database.exists():
        raise WarehouseError(f"There is no warehouse in {home.path}. Run `kwh refresh`, `kwh build` or `kwh demo`.")
    # Attached to a fresh instance: a second duckdb.connect(path) in one process would get the old file after a swap.
    connection = scratch_connection()
    try:
        attach(connection, home.database, "warehouse", "read_only")
        connection.execute("use warehouse")
    except duckdb.Error as error:
        connection.close()
        if IN_USE.search(str(error)):
            holder = f" (process {found[1]})" if (found := re.search(r"\(PID (\d+)\)", str(error))) else ""
            raise WarehouseError(
                f"Another client{holder} has {home.database} open read-write. Close it, or open it read-only there."
            ) from None
        raise WarehouseError(f"{home.database} cannot be opened ({first_line(error)}). Run `kwh build`.") from None
    return connection


def attach(connection: Connection, path: Path, name: str, options: str = "") -> None:
    """Attach the database at any path, creating it unless `options` has `read_only`."""

    def attach_at(place: Path) -> None:
        connection.execute(f"attach {literal(place)} as {identifier(name)}" + (f" ({options})" if options else ""))

    path = path.resolve()
    if "?" not in str(path) or "read_only" in options.lower():
        attach_at(path)
        return
    # DuckDB takes "?" for the start of a URL's query, and so puts its write-ahead log in a folder that does not exist.
    # It resolves symbolic links first, which leaves a hard link as the only way to give the file another name.
    if not path.exists():
        attach_at(path)
        connection.execute(f"detach {identifier(name)}")
    link = _link_without_question_mark(path)
    weakref.finalize(connection, shutil.rmtree, link.parent, ignore_errors=True)
    try:
        attach_at(link)
    finally:
        link.unlink()  # The file stays open. Only the log needs the folder.


def _link_without_question_mark(path: Path) -> Path:
    """A hard link in a new folder, which must be on the same file system."""
    for parent in (Path(tempfile.gettempdir()).resolve(), *path.parents):
        if "?" in str(parent):
            continue
        with contextlib.suppress(OSError):
            link = Path(tempfile.mkdtemp(prefix=".kwh-", dir=parent)) / "linked.duckdb"
            try:
                os.link(path, link)
                return link
            except OSError:
                link.parent.rmdir()
    raise WarehouseError(
        f'DuckDB cannot write to {path}, because of the "?" in it. '
        "Rename that folder, or set TMPDIR to a folder on the same disk."
    )


def scratch_connection() -> Connection:
    """An in-memory database that speaks UTC and never downloads an extension."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    make_stoppable(connection)
    connection.execute("set global TimeZone = 'UTC'")
    # In Jupyter without ipywidgets the bar is off already, and even setting it to false raises.
    if column(connection, "select current_setting('enable_progress_bar')")[0]:
        connection.execute("set enable_progress_bar = false")
    return connection


def rows(connection: Connection, sql: str, parameters: Parameters = None) -> list[Row]:
    cursor = connection.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]


def column(connection: Connection, sql: str, parameters: Parameters = None) -> list[Any]:
    return [values[0] for values in connection.execute(sql, parameters).fetchall()]


def literal(text: str | Path) -> str:
    """For statements that take no bound parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def parquet_paths(paths: Sequence[Path]) -> str:
    """A list for `read_parquet`, which would take `*`, `?` and `[` in a folder's name as a pattern."""
    escapes = str.maketrans({character: f"[{character}]" for character in "*?["})
    return "[" + ", ".join(literal(str(path).translate(escapes)) for path in paths) + "]"
