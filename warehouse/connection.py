"""Read-only access to a built warehouse or a snapshot."""

import warnings
from typing import TYPE_CHECKING

from warehouse.build.older import Note, open_database
from warehouse.core.database import Connection, Parameters
from warehouse.errors import WarehouseWarning
from warehouse.home import Home, Location
from warehouse.snapshots import LATEST, PACKAGE

if TYPE_CHECKING:
    import polars as pl


def connect(home: Location | None = None) -> Connection:
    """A read-only connection to the warehouse in `home` (default: `KWH_HOME`, else `./data`), or to a snapshot.

    It keeps seeing the build that it opened, and never blocks a newer one.
    """
    return open_any(Home.at(home), lambda note: warnings.warn(note, WarehouseWarning, stacklevel=2))


def open_any(home: Home, note: Note = lambda sentence: None) -> Connection:
    """`note` is told if an older release wrote it."""
    if not home.database.exists() and any((home.path / name).is_file() for name in (PACKAGE, LATEST)):
        from warehouse.snapshots.read import open_snapshot

        return open_snapshot(home.path, note)
    return open_database(home, note)


def query(sql: str, parameters: Parameters = None, *, home: Location | None = None) -> "pl.DataFrame":
    """Run one query, with `?` or `$name` parameters bound, and return a Polars frame."""
    with connect(home) as connection:
        frame: pl.DataFrame = connection.sql(sql, params=parameters).pl()
    return frame
