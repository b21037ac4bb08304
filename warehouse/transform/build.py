"""Build aside, check, swap."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from warehouse import disk
from warehouse.errors import BadInputError, WarehouseError
from warehouse.home import Home
from warehouse.progress import Progress
from warehouse.raw.loads import Load, landed_sources, read_loads
from warehouse.settings import Settings
from warehouse.sources import SOURCES
from warehouse.transform.code_analysis import analyse_code
from warehouse.transform.marts import assemble
from warehouse.transform.recipe import BuildRecord, fingerprint, last_build, staging_recipe, whole_recipe
from warehouse.transform.session import ModelError, StorageError, Workshop
from warehouse.transform.staging import stage


@dataclass(frozen=True)
class Built:
    warnings: list[str]
    failures: list[str]
    """Sources whose newest loads could not be staged. The warehouse has their earlier ones."""
    cpu_seconds: dict[str, float]


def build_warehouse(home: Home, settings: Settings, progress: Progress, *, verify_code: bool = False) -> Built:
    """The caller holds the write lock. Code files are large, so they are verified only when read or on request."""
    loads = {}
    for name in landed_sources(home):
        if name not in SOURCES:
            raise WarehouseError(
                f"{home.raw / name} is from a source that this version lacks. Upgrade, or move it away."
            )
        loads[name] = read_loads(home, name)
        for load in loads[name]:
            for file in load.files:
                if verify_code or file not in load.code_files:
                    load.verified(file)
    workshop = Workshop(home, settings, progress)
    had_cache = (home.cache / "staging").exists()
    try:
        return _build(workshop, loads)
    except StorageError as error:
        if not had_cache or "No space left" in str(error):
            raise
        progress.note("The cache could not be used, so everything is built from raw.")
        clear_cache(home)
        for leftover in home.scratch.glob("*.duckdb*"):
            leftover.unlink()
        return _build(workshop, loads)


def clear_cache(home: Home) -> None:
    (home.cache / "build.json").unlink(missing_ok=True)
    for folder in ("staging", "code"):
        shutil.rmtree(home.cache / folder, ignore_errors=True)


def _build(workshop: Workshop, landed: Mapping[str, Sequence[Load]]) -> Built:
    home, last = workshop.home, last_build(workshop.home)
    loads, staged, failures = dict(landed), {}, []
    for name in landed:
        try:
            staged[name] = _staged(workshop, name, loads[name])
        except (ModelError, BadInputError) as error:
            # Raw is immutable, so a load that breaks a model would otherwise stop every source until a fix is out.
            working = [load for load in loads[name] if last and load.load_id in last.loads.get(name, [])]
            if last is None or len(working) == len(loads[name]):
                raise
            failures.append(f"{error}. The warehouse has {name} as it was before; please report this.")
            loads[name], staged[name] = working, _staged(workshop, name, working)
    code = analyse_code(workshop, loads)

    draft = home.scratch / home.database.name
    if last and last.describes(home):
        shutil.copyfile(home.database, draft)
    warnings = assemble(workshop, draft, staged, code, [load for name in loads for load in loads[name]])
    # A log left by someone's read-write session belongs to the old file, and would make the new one unopenable.
    Path(f"{home.database}.wal").unlink(missing_ok=True)
    disk.publish(draft, home.database)
    used = {name: [load.load_id for load in loads[name]] for name in loads}
    BuildRecord(whole_recipe(), used, disk.signature(home.database)).save(home)
    for cached in {*home.cache.glob("staging/*"), *home.cache.glob("code/*")} - {*staged.values(), *code}:
        cached.unlink()
    return Built(warnings, failures, workshop.cpu_seconds)


def _staged(workshop: Workshop, name: str, loads: Sequence[Load]) -> Path:
    key = fingerprint(staging_recipe(name), *(load.manifest() for load in loads))
    target = workshop.home.cache / "staging" / f"{name}-{key}.duckdb"
    if not target.exists():
        stage(workshop, SOURCES[name], loads, target)
    return target
