"""A warehouse made only of what may be passed on.

Filtering finished tables would not do: ranks, records, leads and authors' keys would still tell of private rows.
"""

from collections import defaultdict
from pathlib import Path

from warehouse.build.cache import Cache
from warehouse.build.loss import built_loads
from warehouse.build.marts import assemble
from warehouse.build.session import BuildContext
from warehouse.build.staging import staged
from warehouse.core.database import Connection, open_warehouse, rows
from warehouse.core.progress import Progress
from warehouse.core.settings import Settings
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.ingest.raw.history import History, standing_loads
from warehouse.ingest.raw.loads import readable_loads
from warehouse.ingest.raw.retraction import retracted_ids
from warehouse.sources import SOURCES


def connect_public(home: Home, settings: Settings, work: Path, progress: Progress) -> Connection:
    """A connection to the warehouse of `public_home`."""
    connection = open_warehouse(public_home(home, settings, work, progress))
    # Asked of the very connection that will be read, since a build may have replaced the file meanwhile.
    if _has_private(connection) or _unlicensed_inputs(connection):
        connection.close()
        raise WarehouseError(
            f"The warehouse in {home.path} no longer matches its raw, or changed while it was being read. "
            "Run `kwh build`, then try again."
        )
    return connection


def public_home(home: Home, settings: Settings, work: Path, progress: Progress) -> Home:
    """A home under `work` whose warehouse has no private load and no board without known terms.

    That is `home` itself if it has neither. Nothing is written outside `work`.
    """
    with open_warehouse(home) as connection:
        has_private, omitted = _has_private(connection), _unlicensed_inputs(connection)
    if not (has_private or omitted):
        return home

    progress.note("Building again without the rows that may not be passed on.")
    public = Home(work / "public")
    public.scratch.mkdir(parents=True)
    context = BuildContext(public.scratch, Cache(public.cache, borrows_from=home.cache), settings, progress)
    files = {}
    for name, held in built_loads(home).items():
        if name not in SOURCES:
            progress.note(f"{name} is left out, since its plug-in is needed to tell its public rows.")
            continue
        landed, _ = readable_loads(home, name)
        standing = standing_loads(landed, retracted_ids(home, name))[: len(held)]
        if [load.load_id for load in standing] != held:
            raise WarehouseError(
                f"{home.raw / name} no longer has the loads that the warehouse holds. Run `kwh build`."
            )
        history = History(landed, standing, public_only=True, omitted_inputs=frozenset(omitted[name]))
        if history.used:
            files[name] = staged(context, SOURCES[name], history)
    assemble(context, public.database, files)
    return public


def _has_private(connection: Connection) -> bool:
    return bool(rows(connection, "select 1 from load_report where is_private limit 1"))


def _unlicensed_inputs(connection: Connection) -> defaultdict[str, set[str]]:
    inputs = defaultdict(set)
    for row in rows(connection, "from build.unlicensed_inputs"):
        inputs[row["origin"]].add(row["input"])
    return inputs
