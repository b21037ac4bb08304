"""Read-only access to a built warehouse or a snapshot."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from warehouse.errors import WarehouseError, first_line
from warehouse.home import Home, Location
from warehouse.snapshots import LATEST, PACKAGE
from warehouse.stopping import make_stoppable

if TYPE_CHECKING:
    import polars as pl

Connection = duckdb.DuckDBPyConnection
Parameters = Sequence[Any] | Mapping[str, Any] | None
Row = dict[str, Any]


def connect(home: Location | None = None) -> Connection:
    """A read-only connection to the warehouse in `home` (default: `KWH_HOME`, else `./data`), or to a snapshot.

    It keeps seeing the build that it opened, and never blocks a newer one.
    """
    place = Home.at(home)
    if not place.database.exists():
        if any((place.path / name).is_file() for name in (PACKAGE, LATEST)):
            from warehouse.snapshots.read import open_snapshot

            return open_snapshot(place.path)
        raise WarehouseError(f"There is no warehouse in {place.path}. Run `kwh refresh`, `kwh build` or `kwh demo`.")
    # Attached to a fresh instance: a second duckdb.connect(path) in one process would get the old file after a swap.
    connection = scratch_connection()
    try:
        connection.execute(f"attach {literal(place.database)} as warehouse (read_only); use warehouse")
    except duckdb.Error as error:
        raise WarehouseError(f"{place.database} cannot be opened ({first_line(error)}). Run `kwh build`.") from None
    return connection


def query(sql: str, parameters: Parameters = None, *, home: Location | None = None) -> "pl.DataFrame":
    """Run one query, with `?` or `$name` parameters bound, and return a Polars frame."""
    with connect(home) as connection:
        frame: pl.DataFrame = connection.sql(sql, params=parameters).pl()
    return frame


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
