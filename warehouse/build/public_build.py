"""A copy of the warehouse from which some loads have been taken out.

Filtering finished tables would not do: ranks, records, leads and authors' keys would still reveal their rows.
"""

import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from warehouse.build.cache import Cache
from warehouse.build.last_build import last_build
from warehouse.build.loss import built_loads
from warehouse.build.marts import assemble
from warehouse.build.older import open_database
from warehouse.build.own_models import build_own_models
from warehouse.build.session import BuildContext
from warehouse.build.staging import staged
from warehouse.core.database import Connection, column, rows
from warehouse.core.progress import Progress
from warehouse.errors import WarehouseError
from warehouse.home import Home
from warehouse.ingest.raw.history import History, standing_loads
from warehouse.ingest.raw.loads import readable_loads
from warehouse.ingest.raw.retraction import retracted_ids
from warehouse.sources import SOURCES
from warehouse.sources.registry import load_settings
from warehouse.sources.source import OWN


@dataclass(frozen=True)
class Unwanted:
    """What must go, besides the private loads of the public sources."""

    own_results: bool = False
    """They share no cohort with others, so a reader that can filter by source need not ask for this."""
    unlicensed_boards: bool = False

    def found_in(self, connection: Connection) -> dict[str, set[str]]:
        """The sources that have any of it, each with the inputs that are unwanted although they are public."""
        private = column(connection, "select distinct source from load_report where is_private")
        found = defaultdict(set, {name: set[str]() for name in private if self.own_results or name != OWN})
        for row in rows(connection, "from build.unlicensed_inputs") if self.unlicensed_boards else []:
            found[row["origin"]].add(row["input"])
        return found


def connect_without(unwanted: Unwanted, home: Home, work: Path, progress: Progress) -> Connection:
    """A connection to the warehouse of `home_without`."""
    connection = open_database(home_without(unwanted, home, work, progress))
    # Asked of the very connection that will be read, since a build may have replaced the file meanwhile.
    if unwanted.found_in(connection):
        connection.close()
        raise WarehouseError(
            f"The warehouse in {home.path} no longer matches its raw, or changed while it was being read. "
            "Run `kwh build`, then try again."
        )
    return connection


def home_without(unwanted: Unwanted, home: Home, work: Path, progress: Progress) -> Home:
    """`home` itself if it has nothing unwanted, or else one under `work`, which lacks the user's own models too.

    Only the parts that those rows touch are worked out again. Nothing is written outside `work`.
    """
    with open_database(home) as connection:
        touched = unwanted.found_in(connection)
    if not touched:
        return home

    progress.note(f"Ranking {', '.join(sorted(touched))} again, without the rows that are left out.")
    copy, last = Home(work / "public"), last_build(home)
    copy.scratch.mkdir(parents=True)
    context = BuildContext(copy.scratch, Cache(copy.cache, borrows_from=home.cache), load_settings(home), progress)
    as_built = last.staged if last and last.describes(home) else {}
    files = {}
    for name, held in built_loads(home).items():
        file = context.cache.find("staging", as_built[name]) if name in as_built and name not in touched else None
        if file := file or _staged_in_public(context, home, name, held, touched.get(name, set())):
            files[name] = file
    if as_built:
        shutil.copyfile(home.database, copy.database)
    assemble(context, copy.database, files)
    if last and last.has_own_models:
        build_own_models(context, copy.database, copy.models)
    return copy


def _staged_in_public(context: BuildContext, home: Home, name: str, held: list[str], omitted: set[str]) -> Path | None:
    if name not in SOURCES:
        context.progress.note(f"{name} is left out, since its plug-in is needed to tell its public rows.")
        return None
    landed, _ = readable_loads(home, name)
    standing = standing_loads(landed, retracted_ids(home, name))[: len(held)]
    if [load.load_id for load in standing] != held:
        raise WarehouseError(f"{home.raw / name} no longer has the loads that the warehouse holds. Run `kwh build`.")
    history = History(landed, standing, public_only=True, omitted_inputs=frozenset(omitted))
    return staged(context, SOURCES[name], history) if history.used else None
