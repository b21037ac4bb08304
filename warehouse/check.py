"""Trying one source by itself, in a folder of its own: landing a sample, staging it, and building if asked."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from warehouse import pipeline
from warehouse.build import plausibility
from warehouse.build.cache import Cache
from warehouse.build.marts import assemble
from warehouse.build.models import read_model
from warehouse.build.schemas import STAGED, TIMINGS, fillable_tables
from warehouse.build.session import BuildContext
from warehouse.build.staging import staged
from warehouse.core.database import Row, attach, column, open_warehouse, rows
from warehouse.core.progress import SILENT, Progress
from warehouse.core.settings import Settings
from warehouse.core.sql_files import sql_path
from warehouse.errors import UsageError, WarehouseError
from warehouse.home import Home
from warehouse.ingest.fetch.http import Http
from warehouse.ingest.raw.history import History
from warehouse.ingest.raw.loads import read_loads
from warehouse.sources.samples import served_sample
from warehouse.sources.source import Source

MARKER = "CHECK"


@dataclass(frozen=True)
class Checked:
    folder: Path
    """A home whose database has the staged tables, and in the schema `models` each model's rows."""
    rows_read: int
    filled: dict[str, int]
    """The rows of each staging table that has any."""
    rejected: dict[str, tuple[int, str]]
    """For each reason, how many rows, and the first."""
    notes: list[str]
    examples: list[Row] = field(default_factory=list)
    """A few timings, with their throughput."""
    warnings: list[str] = field(default_factory=list)
    """What keeps the contract and is probably wrong."""


def check_source(
    source: Source,
    folder: Path,
    address: str | Path | None = None,
    *,
    settings: Settings | None = None,
    progress: Progress = SILENT,
) -> Checked:
    """Stage the sample, or what is at `address`, in `folder`. Raises WarehouseError if the contract is broken."""
    context, home, notes = _landed(source, folder, address, settings, progress)
    context.keeps_models = True
    shutil.copyfile(_staged(context, home, source), home.database)
    with context.connect() as connection:
        attach(connection, home.database, STAGED)
        connection.execute(f"create temp view known_gpus as {read_model(sql_path('reference', 'known_gpus.sql')).sql}")
        connection.execute(f"create table {STAGED}.{TIMINGS} as {read_model(sql_path('timings', 'readable.sql')).sql}")
        connection.execute(f"checkpoint {STAGED}; detach {STAGED}")
    with open_warehouse(home) as connection:
        counts = {table: column(connection, f"select count(*) from {table}")[0] for table in fillable_tables()}
        reasons = connection.execute(
            "select reason, count(*), arg_min(locator || ': ' || detail, (version_id, position)) "
            "from rejects group by reason order by reason"
        ).fetchall()
        inputs = rows(
            connection,
            "select input, any_value(rows_landed) as landed, coalesce(sum(rows_read), 0) as read "
            "from inputs left join row_counts using (version_id) where state = 'changed' group by input order by input",
        )
        unusable = column(connection, "select example from unusable_loads")
        examples, warnings = plausibility.examples(connection), plausibility.warnings(connection)
    if lost := next((each for each in inputs if each["landed"] != each["read"]), None):
        raise WarehouseError(
            f"{lost['input']} has {lost['landed']:,} rows, and the models whose header has `rejects` account for "
            f"{lost['read']:,}. Keep or reject each row once, and filter none out. The tables are in {folder}."
        )
    if unusable:
        raise WarehouseError(f"Every row was rejected ({unusable[0]}). The tables are in {folder}.")
    filled = {table: count for table, count in counts.items() if count}
    rejected = {reason: (count, example) for reason, count, example in reasons}
    return Checked(folder, sum(each["read"] for each in inputs), filled, rejected, notes, examples, warnings)


def build_source(source: Source, folder: Path, address: str | Path | None = None) -> Path:
    """Build a whole warehouse in `folder` from the sample, or from `address`, and return it as a home to query.

    The source need not be installed.
    """
    context, home, _ = _landed(source, folder, address, None, SILENT)
    if warnings := assemble(context, home.database, {source.name: _staged(context, home, source)}):
        raise WarehouseError(" ".join(warnings))
    return folder


def _landed(
    source: Source, folder: Path, address: str | Path | None, settings: Settings | None, progress: Progress
) -> tuple[BuildContext, Home, list[str]]:
    home, settings = Home.at(folder), settings or Settings({})
    if home.path.exists() and any(home.path.iterdir()) and not (home.path / MARKER).exists():
        raise UsageError(f"{home.path} holds other files, and a check starts by emptying its folder. Give another.")
    if address and source.is_limited_at(str(address)):
        raise UsageError(f"The terms of {source.name} allow one fetch a day, which a check does not take.")
    shutil.rmtree(home.path, ignore_errors=True)
    home.create()
    home.scratch.mkdir()
    (home.path / MARKER).write_text("This folder holds a check of one source. It is safe to delete.\n")
    if address is None:
        address, http = served_sample(source, home.path / "sample")
    else:
        http = Http(settings.request_interval, settings.request_timeout, settings.retries, on_wait=progress.note)
    with http.session:
        outcome = pipeline.land(home, source, str(address), http, with_code=True, progress=progress)
    if outcome.state != "landed":
        raise WarehouseError(f"{source.name}: {'its fetch landed nothing.' if outcome.ok else outcome.message}")
    return BuildContext(home.scratch, Cache(home.cache), settings, progress), home, outcome.problems


def _staged(context: BuildContext, home: Home, source: Source) -> Path:
    loads = read_loads(home, source.name)
    return staged(context, source, History(loads, loads))
