"""Publishing a snapshot: whole or not at all, with the `latest` pointer moved last."""

import hashlib
import shutil
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from warehouse import disk, journal
from warehouse.database import Connection, column, connect, rows
from warehouse.errors import UsageError, WarehouseError, explained
from warehouse.home import Home, emptied
from warehouse.journal import Outcome
from warehouse.progress import SILENT, Progress
from warehouse.settings import load_settings
from warehouse.snapshots import LATEST, PACKAGE
from warehouse.snapshots.package import describe
from warehouse.snapshots.place import SNAPSHOT_NAME, Place
from warehouse.snapshots.tables import is_exported, selection, write_code, write_table
from warehouse.stopping import reraise_stop
from warehouse.transform.models import read_models
from warehouse.transform.session import limit_resources

SCHEDULED = "-scheduled"


def export(
    home: Home,
    destination: str | Path | None = None,
    *,
    sources: Sequence[str] = (),
    redistributable_only: bool = False,
    with_code: bool = False,
    scheduled: bool = False,
    progress: Progress = SILENT,
) -> str:
    """Write a snapshot into `destination` (default: the home's snapshots/) and return its location."""
    settings, place = load_settings(home), Place.at(destination or home.snapshots)
    if not home.database.exists():
        raise WarehouseError(f"There is no warehouse in {home.path} to export. Run `kwh refresh` or `kwh build`.")
    with home.lock("export", progress.note), emptied(home.path / ".export") as work, connect(home.path) as connection:
        limit_resources(connection, settings, work / "spill")
        picked = _picked(connection, sources, redistributable_only)
        with place.reaching():
            name, created = _free_name(place, scheduled)
        folder = work / name
        folder.mkdir()
        models = read_models("marts")
        exported = list(filter(is_exported, models.values()))
        if missing := {model.name for model in exported} - set(column(connection, "show tables")):
            raise WarehouseError(f"The warehouse lacks {min(missing)}, so an older version built it. Run `kwh build`.")
        tables = [
            write_table(connection, model, selection(models, model.name, picked), folder)
            for model in progress.track("Writing tables", exported)
        ]
        if with_code:
            wanted = column(connection, f"select code_sha256 {selection(models, 'source_files', picked)}")
            tables.append(write_code(home, set(wanted), folder))

        # The origins are credited too, since the rows came through them.
        used = " union ".join(
            f"select unnest([source, origin]) {selection(models, table, picked)}"
            for table in ("fact_attempts", "fact_serving_runs")
        )
        terms = rows(connection, f"from dim_sources where source in ({used}) order by source")
        loads = rows(
            connection,
            f"select distinct source, load_id, loaded_at from load_report where source in ({used}) order by all",
        )
        for source in terms:
            if not source["is_redistributable"]:
                progress.note(
                    f"This snapshot holds {source['source']}, whose terms do not allow passing it on. "
                    "See --redistributable-only."
                )
        describe(folder, name, created, tables, terms, {"filter": picked, "with_code": with_code, "loads": loads})
        with place.reaching():
            _publish(folder, place, progress)
            if scheduled:
                _prune(place, settings.snapshot_keep)
    return str(place / name)


def scheduled_snapshot(home: Home, progress: Progress = SILENT) -> Outcome:
    """A snapshot as `kwh.toml` describes it, after which only the newest scheduled ones are kept."""
    settings, started = load_settings(home), datetime.now(UTC)
    if not home.database.exists():
        return Outcome(journal.SNAPSHOT, "skipped", started, "there is no warehouse yet.")
    try:
        only_free = settings.snapshot_redistributable_only
        location = export(
            home, settings.snapshot_destination, redistributable_only=only_free, scheduled=True, progress=progress
        )
        outcome = Outcome(journal.SNAPSHOT, "exported", started, location, location)
    except Exception as error:
        reraise_stop(error)
        outcome = Outcome(journal.SNAPSHOT, "failed", started, explained(error))
    return journal.record(home, outcome)


def _picked(connection: Connection, sources: Sequence[str], redistributable_only: bool) -> list[str] | None:
    """None means every source."""
    known = {row["source"]: row for row in rows(connection, "from dim_sources order by source")}
    measurers = [name for name, row in known.items() if row["kernelindex_name"] or not row["url"]]
    for name in sources:
        if name not in measurers:
            raise UsageError(f'--source takes who measured a result ({", ".join(measurers)}), and "{name}" is not one.')
    if not (sources or redistributable_only):
        return None
    picked = [name for name in sources or known if known[name]["is_redistributable"] or not redistributable_only]
    if not picked:
        raise UsageError(f"--redistributable-only leaves nothing of {', '.join(sources)}.")
    return picked


def _free_name(place: Place, scheduled: bool) -> tuple[str, datetime]:
    taken = place.names()
    while True:
        now = datetime.now(UTC)
        stamp = f"{now:%Y-%m-%dT%H%M%SZ}"
        if not any(name.startswith(stamp) for name in taken):
            return stamp + SCHEDULED * scheduled, now
        time.sleep(0.1)


def _publish(folder: Path, place: Place, progress: Progress) -> None:
    if place.is_local:
        # Named after the home, so that this clears its own killed export and nobody else's running one.
        draft = Path(place.path) / f".draft-{hashlib.sha256(bytes(folder.parent)).hexdigest()[:12]}"
        shutil.rmtree(draft, ignore_errors=True)
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.move(folder, draft)  # A copy, if the destination is on another disk.
            disk.publish(draft, draft.with_name(folder.name))
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        disk.replace_text(draft.with_name(LATEST), f"{folder.name}\n")
        return
    # An object store has no rename, so the package goes last: a folder without one is not a snapshot.
    for path in progress.track("Uploading", sorted(folder.iterdir(), key=lambda path: path.name == PACKAGE)):
        place.files.put_file(str(path), (place / folder.name / path.name).path)
    place.files.pipe_file((place / LATEST).path, f"{folder.name}\n".encode())


def _prune(place: Place, keep: int) -> None:
    """Snapshots that a person made are never removed."""
    scheduled = [name for name in place.names() if SNAPSHOT_NAME.fullmatch(name) and name.endswith(SCHEDULED)]
    kept = [name for name in scheduled if (place / name / PACKAGE).is_file()][-keep:]
    latest = (place / LATEST).read().decode().strip()
    for name in set(scheduled) - {*kept, latest}:
        for file in sorted((place / name).names(), key=lambda file: file != PACKAGE):
            place.files.rm_file((place / name / file).path)
        if place.is_local:
            Path((place / name).path).rmdir()
