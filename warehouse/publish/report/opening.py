"""The rows that a report is made from: all of them, or only those that may be passed on."""

from collections.abc import Iterator
from contextlib import contextmanager

from warehouse.answers.rights import UNRECORDED, records_rights, uncovered
from warehouse.build.public_build import connect_public
from warehouse.core.database import Connection, column
from warehouse.core.progress import Progress
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.publish.reading import connect
from warehouse.publish.snapshots.work import work_folder
from warehouse.sources.registry import load_settings


@contextmanager
def opened(home: Home, redistributable_only: bool, progress: Progress) -> Iterator[Connection]:
    """With `redistributable_only`, the reader must still leave out the sources whose terms forbid passing them on."""
    is_snapshot = not home.database.exists()
    with connect(home.path) as connection:
        if not (is_snapshot or records_rights(connection)):
            raise WarehouseError(
                "An older version built the warehouse, and did not record which rows are private. Run `kwh build`."
            )
        if is_snapshot and redistributable_only:
            _refuse_unless_redistributable(connection)
        if is_snapshot or not redistributable_only:
            yield connection
            return
    with (
        work_folder(home, "report", progress) as work,
        connect_public(home, load_settings(home), work, progress) as connection,
    ):
        yield connection


def _refuse_unless_redistributable(snapshot: Connection) -> None:
    """A snapshot has no raw from which to work out its ranks and records again."""
    advice = "Report on its warehouse, or on a snapshot from `kwh export --redistributable-only`."
    if not records_rights(snapshot):
        raise WarehouseError(f"--redistributable-only cannot vouch for this snapshot. {UNRECORDED} {advice}")
    forbidden = column(
        snapshot,
        """
        select 'rows of ' || source from dim_sources
        where not is_redistributable
            and source in (select source from fact_attempts union select source from fact_serving_runs
                union select source from timing_coverage)
        order by source
        """,
    )
    if held := ", ".join(filter(None, [*forbidden, uncovered(snapshot).phrase])):
        raise WarehouseError(f"This snapshot holds {held}, which cannot be left out of a report on it. {advice}")
