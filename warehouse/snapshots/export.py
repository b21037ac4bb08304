"""Publishing a snapshot: whole or not at all, with the `latest` pointer moved last."""

import hashlib
import shutil
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from warehouse import journal
from warehouse.build.models import read_models
from warehouse.build.own_models import built_models
from warehouse.build.session import limit_resources
from warehouse.core import disk
from warehouse.core.database import Connection, Row, column, open_warehouse, rows
from warehouse.core.progress import SILENT, Progress
from warehouse.core.settings import Settings
from warehouse.core.stopping import reraise_stop
from warehouse.errors import OutageError, UsageError, WarehouseError, explained
from warehouse.home import Home
from warehouse.journal import Outcome
from warehouse.rights import Uncovered, records_rights, uncovered
from warehouse.snapshots import LATEST, PACKAGE
from warehouse.snapshots.audience import Audience
from warehouse.snapshots.families import write_by_family
from warehouse.snapshots.own_models import write_from_files, write_own_models
from warehouse.snapshots.ownership import check_output_folder
from warehouse.snapshots.package import describe
from warehouse.snapshots.previous import Previous
from warehouse.snapshots.store import SNAPSHOT_NAME, StorePath
from warehouse.snapshots.tables import (
    Table,
    is_exported,
    selection,
    without_local_paths,
    write_code,
    write_splits,
    write_table,
)
from warehouse.snapshots.work import is_writable, work_folder
from warehouse.sources.registry import load_settings

SCHEDULED = "-scheduled"


def export(
    home: Home,
    destination: str | Path | None = None,
    *,
    sources: Sequence[str] = (),
    include_private: bool = False,
    redistributable_only: bool = False,
    with_code: bool = False,
    scheduled: bool = False,
    progress: Progress = SILENT,
) -> str:
    """Write a snapshot into `destination` (default: the home's snapshots/) and return its location.

    A scheduled one that would repeat the newest is not written, and that one's location is returned.
    """
    settings, store = load_settings(home), StorePath.at(destination or home.snapshots)
    audience = Audience.of(include_private, redistributable_only)
    if not home.database.exists():
        raise WarehouseError(f"There is no warehouse in {home.path} to export. Run `kwh refresh` or `kwh build`.")
    if destination is None and not is_writable(home):
        raise UsageError(f"{home.path} is read-only. Say where the snapshot is to go: kwh export DEST")
    if store.is_local:
        check_output_folder(Path(store.path), home)
    with open_warehouse(home) as connection:
        _refuse_older(connection)
        _check_sources(connection, sources, audience)
        own, left_out = built_models(connection), audience.left_out(connection)
    with work_folder(home, "export", progress) as work:
        with store.reaching():
            store.names()  # A wrong destination should fail before a long build.
            previous = Previous.in_store(store)
        with audience.connect(home, work, progress) as connection:
            picked, hides_paths = _picked(connection, sources, audience), audience is not Audience.OWNER
            limit_resources(connection, settings, work / "spill")
            with store.reaching():
                name, created = _free_name(store, scheduled)
            folder = work / name
            folder.mkdir()
            tables = _write_tables(connection, folder, picked, hides_paths, with_code, previous, progress)
            if with_code:
                files = selection(read_models("intermediate", "marts"), "source_files", picked)
                tables.append(write_code(home, set(column(connection, f"select code_sha256 {files}")), folder))
            # As they were built, the user's models may hold whatever the snapshot leaves out.
            could_hold_paths = hides_paths and any("load_report" in model.sql.lower() for model in own)
            if picked is None and not left_out and not could_hold_paths:
                tables += write_own_models(connection, built_models(connection), folder, settings, progress)
            elif own:
                tables += write_from_files(own, tables, previous, folder, settings, progress)
            terms, loads = _credits(connection, picked)
            outside = uncovered(connection, picked)
        _warn(terms, outside, progress)
        if left_out:
            progress.note(left_out)
        details = {
            "filter": picked if sources or redistributable_only else None,
            "with_code": with_code,
            "include_private": include_private,
            "redistributable_only": redistributable_only,
            "loads": loads,
        }
        describe(folder, name, created, tables, terms, details, outside)
        with store.reaching():
            unchanged = previous.unchanged(tables)
            is_repeat = len(unchanged) == len(tables) and previous.is_described_like(StorePath.at(folder))
            if scheduled and is_repeat and previous.name.endswith(SCHEDULED):
                name = previous.name
            else:
                _publish(folder, store, previous, unchanged, progress)
            if scheduled:
                _prune(store, settings.snapshot_keep)
    if not scheduled:
        _clear_failure(home, settings, store / name, created)
    return str(store / name)


def scheduled_snapshot(home: Home, progress: Progress = SILENT) -> Outcome:
    """A snapshot as `kwh.toml` describes it, after which only the newest scheduled ones are kept."""
    settings, started = load_settings(home), datetime.now(UTC)
    if not home.database.exists():
        return Outcome(journal.SNAPSHOT, "skipped", started, "there is no warehouse yet.")
    try:
        with (store := StorePath.at(settings.snapshot_destination or home.snapshots)).reaching():
            earlier = store.names()
        location = export(
            home,
            settings.snapshot_destination,
            include_private=settings.snapshot_include_private,
            redistributable_only=settings.snapshot_redistributable_only,
            scheduled=True,
            progress=progress,
        )
        if location.rpartition("/")[2] in earlier:
            outcome = Outcome(journal.SNAPSHOT, "unchanged", started, f"{location} is up to date.", location)
        else:
            outcome = Outcome(journal.SNAPSHOT, "exported", started, location, location)
    except Exception as error:
        reraise_stop(error)
        outcome = Outcome(
            journal.SNAPSHOT,
            "failed",
            started,
            explained(error),
            retry="soon" if isinstance(error, OutageError) else None,
        )
    return journal.record(home, outcome)


def _clear_failure(home: Home, settings: Settings, written: StorePath, created: datetime) -> None:
    """A person's export shows that the scheduled destination works again."""
    if not is_writable(home) or all(last.ok for last in journal.outcomes(home, journal.SNAPSHOT)[-1:]):
        return
    try:
        usual = StorePath.at(settings.snapshot_destination or home.snapshots) / written.path.rpartition("/")[2]
    except WarehouseError:
        return
    are_local = usual.is_local and written.is_local
    if Path(usual.path).resolve() == Path(written.path).resolve() if are_local else str(usual) == str(written):
        journal.record(home, Outcome(journal.SNAPSHOT, "exported", created, str(written), str(written)))


def _refuse_older(connection: Connection) -> None:
    exported = {model.name for model in read_models("marts").values() if is_exported(model)}
    missing = exported - set(column(connection, "show tables"))
    if missing or not records_rights(connection):
        lacked = min(missing, default="is_private")
        raise WarehouseError(f"The warehouse lacks {lacked}, so an older version built it. Run `kwh build`.")


def _write_tables(
    connection: Connection,
    folder: Path,
    picked: Sequence[str] | None,
    hide_paths: bool,
    with_code: bool,
    previous: Previous,
    progress: Progress,
) -> list[Table]:
    models, tables = read_models("intermediate", "marts"), []
    for model in progress.track("Writing tables", [each for each in models.values() if is_exported(each, with_code)]):
        if model.directives.get("snapshot") == "by family":
            tables += write_by_family(connection, model, picked, folder, previous, progress)
            continue
        selected = selection(models, model.name, picked)
        selected = without_local_paths(model.name, selected) if hide_paths else selected
        tables.append(write_table(connection, model, selected, folder))
        if any(each.name == "split" for each in tables[-1].columns):
            tables += write_splits(connection, model, tables[-1])
    return tables


def _credits(connection: Connection, picked: Sequence[str] | None) -> tuple[list[Row], list[Row]]:
    """The terms and the loads of the sources used. The origins are credited too, since the rows came through them."""
    models = read_models("marts")
    used = " union ".join(
        f"select unnest([source, origin]) {selection(models, table, picked)}"
        for table in ("fact_attempts", "serving_results")
    )
    used += f" union select source {selection(models, 'timing_coverage', picked)}"
    loads = f"select distinct source, load_id, loaded_at, is_private from load_report where source in ({used})"
    return (
        rows(connection, f"from dim_sources where source in ({used}) order by source"),
        rows(connection, f"{loads} order by all"),
    )


def _warn(terms: Sequence[Row], outside: Uncovered, progress: Progress) -> None:
    held = [f"{s['source']}, whose terms do not allow passing it on" for s in terms if not s["is_redistributable"]]
    if outside.phrase:
        held.append(f"{outside.phrase}, which the sources' licences do not cover")
    for what in held:
        progress.note(f"This snapshot holds {what}. See --redistributable-only.")


def _check_sources(connection: Connection, sources: Sequence[str], audience: Audience) -> None:
    measurers = column(connection, "select source from dim_sources where is_measurer order by source")
    for name in sources:
        if name not in measurers:
            raise UsageError(f'--source takes who measured a result ({", ".join(measurers)}), and "{name}" is not one.')
    if sources and set(sources).isdisjoint(audience.sources(connection)):
        if audience is Audience.ANYONE:
            raise UsageError(f"--redistributable-only leaves nothing of {', '.join(sources)}.")
        raise UsageError(f"All rows of {', '.join(sources)} are private. Give --include-private to export them.")


def _picked(connection: Connection, sources: Sequence[str], audience: Audience) -> list[str] | None:
    """None means every source."""
    allowed = audience.sources(connection)
    if sources:
        return [name for name in sources if name in allowed]
    return None if len(allowed) == column(connection, "select count(*) from dim_sources")[0] else allowed


def _free_name(store: StorePath, scheduled: bool) -> tuple[str, datetime]:
    taken = store.names()
    while True:
        now = datetime.now(UTC)
        stamp = f"{now:%Y-%m-%dT%H%M%SZ}"
        if not any(name.startswith(stamp) for name in taken):
            return stamp + SCHEDULED if scheduled else stamp, now
        time.sleep(0.1)


def _publish(folder: Path, store: StorePath, previous: Previous, unchanged: Sequence[str], progress: Progress) -> None:
    for name in unchanged:
        (folder / name).unlink(missing_ok=True)
    if store.is_local:
        # Named after the home, so that this clears its own killed export and nobody else's running one.
        draft = Path(store.path) / f".draft-{hashlib.sha256(bytes(folder.parent)).hexdigest()[:12]}"
        shutil.rmtree(draft, ignore_errors=True)
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.move(folder, draft)  # A copy, if the destination is on another disk.
            for name in unchanged:
                previous.share(name, StorePath.at(draft / name))
            disk.publish(draft, draft.with_name(folder.name))
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        disk.replace_text(draft.with_name(LATEST), f"{folder.name}\n")
        return
    for name in unchanged:
        previous.share(name, store / folder.name / name)
    # An object store has no rename, so the package goes last: a folder without one is not a snapshot.
    for path in progress.track("Uploading", sorted(folder.iterdir(), key=lambda path: path.name == PACKAGE)):
        store.files.put_file(str(path), (store / folder.name / path.name).path)
    store.files.pipe_file((store / LATEST).path, f"{folder.name}\n".encode())


def _prune(store: StorePath, keep: int) -> None:
    """Snapshots that a person made are never removed."""
    scheduled = [name for name in store.names() if SNAPSHOT_NAME.fullmatch(name) and name.endswith(SCHEDULED)]
    kept = [name for name in scheduled if (store / name / PACKAGE).is_file()][-keep:]
    latest = (store / LATEST).read().decode().strip()
    for name in set(scheduled) - {*kept, latest}:
        for file in sorted((store / name).names(), key=lambda file: file != PACKAGE):
            store.files.rm_file((store / name / file).path)
        if store.is_local:
            Path((store / name).path).rmdir()
