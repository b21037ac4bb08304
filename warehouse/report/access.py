"""The rows that a report is made from."""

from collections.abc import Iterator
from contextlib import contextmanager

from warehouse.connection import open_any
from warehouse.core.database import Connection, column
from warehouse.core.progress import Progress
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.rights import UNRECORDED, records_rights, uncovered
from warehouse.snapshots.audience import Audience, private_loads
from warehouse.snapshots.work import work_folder
from warehouse.sources import SOURCES
from warehouse.sources.samples import holds_sample
from warehouse.sources.source import OWN


@contextmanager
def opened(home: Home, audience: Audience, progress: Progress) -> Iterator[Connection]:
    """The reader must still keep to the audience's sources."""
    is_snapshot = not home.database.exists()
    with open_any(home, progress.note) as connection:
        if not (is_snapshot or records_rights(connection)):
            raise WarehouseError(
                "An older version built the warehouse, and did not record which rows are private. Run `kwh build`."
            )
        if is_snapshot and audience is not Audience.OWNER:
            _refuse_what_cannot_be_left_out(connection, audience)
        if left_out := audience.left_out(connection):
            progress.note(left_out)
        if is_snapshot or audience is Audience.OWNER:
            yield connection
            return
    with work_folder(home, "report", progress) as work, audience.connect(home, work, progress) as connection:
        yield connection


def _refuse_what_cannot_be_left_out(snapshot: Connection, audience: Audience) -> None:
    """A snapshot has no raw from which to work out its ranks and records again."""
    if audience is Audience.ANYONE:
        advice = "Report on its warehouse, or on a snapshot from `kwh export --redistributable-only`."
    else:
        advice = "Report on its warehouse or on a new snapshot, or give --include-private."
    if not (records_rights(snapshot) or (audience is Audience.OTHERS and _has_only_public_addresses(snapshot))):
        raise WarehouseError(f"The report cannot vouch for this snapshot. {UNRECORDED} {advice}")
    if audience is Audience.ANYONE:
        held = [*(f"rows of {source}" for source in _not_redistributable(snapshot)), uncovered(snapshot).phrase]
    else:
        held = [f"private loads of {source}" for source in private_loads(snapshot) if source != OWN]
    if listed := ", ".join(filter(None, held)):
        raise WarehouseError(f"This snapshot holds {listed}, which cannot be left out of a report on it. {advice}")


def _has_only_public_addresses(snapshot: Connection) -> bool:
    landed = set(column(snapshot, "select distinct address from load_report"))
    return holds_sample(snapshot) or landed <= {source.address for source in SOURCES.values()}


def _not_redistributable(snapshot: Connection) -> list[str]:
    query = """
        select source from dim_sources
        where not is_redistributable
            and source in (select source from fact_attempts union select source from serving_results
                union select source from timing_coverage)
        order by source
    """
    return column(snapshot, query)
