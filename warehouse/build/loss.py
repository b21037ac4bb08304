"""The guard against a build that would drop history which only the warehouse still has."""

from collections.abc import Mapping, Sequence

import duckdb

from warehouse.build.last_build import last_build
from warehouse.core.database import open_warehouse
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.ingest.raw.loads import load_ids

ACCEPT_LOSS = "kwh build --accept-loss"


def built_loads(home: Home) -> dict[str, list[str]]:
    """The loads that the warehouse holds of each source, oldest first."""
    if not home.database.exists():
        return {}
    last = last_build(home)
    try:
        with open_warehouse(home) as connection:
            loads = "select distinct source, load_id, loaded_at from load_report"
            query = f"select source, list(load_id order by loaded_at) from ({loads}) group by source"
            return dict(connection.execute(query).fetchall())
    except (WarehouseError, duckdb.Error):  # It is damaged, or a client holds it.
        return last.loads if last else {}


def refuse_lost_raw(home: Home, held: Mapping[str, Sequence[str]]) -> None:
    """A source that was fetched anew after its folder went is caught too: none of its loads is a known one."""
    if lost := [source for source in sorted(held) if set(load_ids(home, source)).isdisjoint(held[source])]:
        folders = " and ".join(str(home.raw / source) for source in lost)
        raise WarehouseError(
            f"The warehouse holds rows of {' and '.join(lost)}, but their loads are gone from {folders}. "
            f"Restore them from a backup, or run `{ACCEPT_LOSS}` to build without those rows."
        )
