"""Read-only access to a built warehouse or a snapshot."""

from typing import TYPE_CHECKING

from warehouse.core.database import Connection, Parameters, open_warehouse
from warehouse.home import Home, Location
from warehouse.snapshots import LATEST, PACKAGE

if TYPE_CHECKING:
    import polars as pl


def connect(home: Location | None = None) -> Connection:
    """A read-only connection to the warehouse in `home` (default: `KWH_HOME`, else `./data`), or to a snapshot.

    It keeps seeing the build that it opened, and never blocks a newer one.
    """
    folder = Home.at(home)
    if not folder.database.exists() and any((folder.path / name).is_file() for name in (PACKAGE, LATEST)):
        from warehouse.snapshots.read import open_snapshot

        return open_snapshot(folder.path)
    return open_warehouse(folder)


def query(sql: str, parameters: Parameters = None, *, home: Location | None = None) -> "pl.DataFrame":
    """Run one query, with `?` or `$name` parameters bound, and return a Polars frame."""
    with connect(home) as connection:
        frame: pl.DataFrame = connection.sql(sql, params=parameters).pl()
    return frame
