"""Opening a warehouse for a command that asks it something, whichever release built it."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from warehouse.connection import connect
from warehouse.core.database import Connection, column
from warehouse.errors import WarehouseError, first_line
from warehouse.home import Home


@contextmanager
def opened(home: Home) -> Iterator[Connection]:
    with explaining_older(home), connect(home.path) as connection:
        yield connection


@contextmanager
def explaining_older(home: Home) -> Iterator[None]:
    """Our own queries miss a table or a column only where another release wrote what they read."""
    try:
        yield
    except (duckdb.CatalogException, duckdb.BinderException, KeyError) as error:
        if advice := advice_if_older(home):
            raise WarehouseError(f"{advice} ({first_line(error)})") from None
        raise


def advice_if_older(home: Home) -> str | None:
    from warehouse.build.fingerprints import build_fingerprint
    from warehouse.build.marts import MADE_BY

    if not home.database.exists():
        return "An older version wrote this snapshot, and it lacks what this needs. Export a newer one."
    with connect(home.path) as connection:
        try:
            is_current = column(connection, f"from {MADE_BY}") == [build_fingerprint()]
        except duckdb.CatalogException:
            is_current = False
    return None if is_current else "Another version built the warehouse, and it lacks what this needs. Run `kwh build`."
