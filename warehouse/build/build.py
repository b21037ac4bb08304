"""Build aside, check, swap."""

import shutil
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from pathlib import Path

from warehouse.build.cache import Cache, key_of
from warehouse.build.fallback import longest_working, raise_unless_from_data
from warehouse.build.fingerprints import engine_fingerprint, schemas_fingerprint
from warehouse.build.last_build import LastBuild, last_build, raw_state
from warehouse.build.loss import ACCEPT_LOSS, built_loads, refuse_lost_raw
from warehouse.build.marts import assemble
from warehouse.build.models import read_models
from warehouse.build.own_models import build_own_models, own_files
from warehouse.build.record_index import index_key
from warehouse.build.session import SMALL_BYTES, BuildContext
from warehouse.build.source_sql import own_models
from warehouse.build.staging import staged
from warehouse.core import disk
from warehouse.core.database import Connection, attach, rows
from warehouse.core.progress import Progress
from warehouse.core.settings import Settings
from warehouse.core.wording import joined, suggestion
from warehouse.errors import ContractError, UsageError, WarehouseError, explained
from warehouse.home import Home
from warehouse.ingest.raw.history import History, standing_loads
from warehouse.ingest.raw.loads import DamagedRawError, landed_sources, readable_loads
from warehouse.ingest.raw.retraction import retracted_ids
from warehouse.sources import SOURCES


@dataclass(frozen=True)
class Built:
    warnings: list[str]
    failures: list[str]
    """A message for each source that failed. The warehouse has its last good state."""
    cpu_seconds: dict[str, float]
    failed_sources: dict[str, str] = field(default_factory=dict)


@dataclass
class _Part:
    """One source's share of a build."""

    name: str
    history: History
    cause: str | None = None
    """Why the warehouse gets fewer loads than raw has."""
    file: Path | None = None
    load_ids: list[str] = field(default_factory=list)


def build_warehouse(
    home: Home,
    settings: Settings,
    progress: Progress,
    *,
    verify_code: bool = False,
    fresh: bool = False,
    accept_loss: bool = False,
    select: Collection[str] = (),
) -> Built:
    """The caller holds the write lock. Raw files are verified when they are read, or all of them with `verify_code`."""
    last, held = last_build(home), {} if accept_loss else built_loads(home)
    refuse_lost_raw(home, held)
    inputs = raw_state(home)  # Now, since a model may be edited during the build.
    context = BuildContext(home.scratch, Cache(home.cache, is_fresh=fresh), settings, progress)
    context.selected = _selected(home, select)
    parts = [_read(home, name, verify_code) for name in landed_sources(home)]
    context.small = frozenset(part.name for part in parts if _is_small(part))
    context.is_all_small = len(context.small) == len(parts)
    for part in parts:
        if part.name in SOURCES:
            _stage(context, part, last, _no_check)
        if (part.cause or part.name not in SOURCES) and last and not accept_loss:
            _keep_last_staging(context, part, last, retracted_ids(home, part.name))

    start = home.database if last and not fresh and last.describes(home, trusts_signature=False) else None
    try:
        draft, warnings = _assemble(context, parts, start)
    except Exception as error:
        raise_unless_from_data(error)
        _find_culprits(context, parts, last)
        draft, warnings = _assemble(context, parts, None)

    with context.connect() as connection:
        failures = {part.name: message for part in parts if (message := _failure(connection, part))}
    for part in parts:
        is_lost = part.name in held or not (accept_loss or any(other.file for other in parts))
        if part.cause and not part.file and is_lost:
            step = f" To build without {part.name}, run `{ACCEPT_LOSS}`." if part.name in held else ""
            raise WarehouseError(f"{part.cause}{step}")
    if own_files(home.models) or (last and last.has_own_models):
        warnings += build_own_models(context, draft, home.models)
    _swap(home, draft, parts, None if failures else inputs)
    indexes = [index_key(SOURCES[part.name]) for part in parts if part.name in SOURCES]
    context.cache.keep_only({*indexes, *(key_of(part.file) for part in parts if part.file)})
    return Built(warnings, list(failures.values()), context.cpu_seconds, failures)


def _read(home: Home, name: str, verify: bool) -> _Part:
    if name not in SOURCES:
        return _Part(name, History([], []))
    (loads, damage), retracted = readable_loads(home, name), retracted_ids(home, name)
    for number, load in enumerate(loads if verify else []):
        try:
            for file in [] if load.load_id in retracted else load.files:
                load.verified(file)
        except DamagedRawError as error:
            loads, damage = loads[:number], error
            break
    return _Part(name, History(loads, standing_loads(loads, retracted)), str(damage) if damage else None)


def _is_small(part: _Part) -> bool:
    paths = (load.folder / name for load in part.history.landed for name in load.files)
    return all(total < SMALL_BYTES for total in accumulate(map(disk.size_of, paths)))


def _no_check(file: Path) -> None:
    pass


def _stage(context: BuildContext, part: _Part, last: LastBuild | None, check: Callable[[Path], object]) -> None:
    """Give the part the most loads that can be staged and pass `check`."""
    standing = part.history.standing

    def attempt(count: int) -> Path:
        file = staged(context, SOURCES[part.name], part.history.first(count))
        check(file)
        return file

    working = longest_working(len(standing), attempt, len(last.loads.get(part.name, [])) if last else 0)
    part.history, part.file = part.history.first(working.count), working.result
    part.load_ids = [load.load_id for load in part.history.standing]
    if isinstance(working.error, DamagedRawError | ContractError):
        part.cause = str(working.error)
    elif working.error:
        load_id = standing[working.count].load_id
        part.cause = (
            f"{part.name} does not build with its load {load_id}: {explained(working.error)} "
            f"To go on without that load, run `kwh retract {part.name} {load_id}`."
        )


def _keep_last_staging(context: BuildContext, part: _Part, last: LastBuild, retracted: set[str]) -> None:
    """Where raw no longer gives all that the last build had, what that build staged is the last good state."""
    load_ids = last.loads.get(part.name, [])
    is_better = len(load_ids) > len(part.load_ids) and retracted.isdisjoint(load_ids)
    if not is_better or last.schemas != schemas_fingerprint():
        return
    if file := context.cache.find("staging", last.staged[part.name], even_if_fresh=True):
        part.file, part.load_ids = file, load_ids


def _selected(home: Home, names: Collection[str]) -> frozenset[str]:
    """A staging model is named as in sol/kernels, and stands for its source, which is staged as a whole."""
    sources = [name for name in landed_sources(home) if name in SOURCES]
    staging = [f"{source}/{model}" for source in sources for model in own_models(SOURCES[source])] if names else []
    own = [path.stem.lower() for path in own_files(home.models)]
    known = [*read_models("intermediate", "marts"), *own, *sources, *staging]
    for name in (name for name in names if name not in known):
        raise UsageError(joined(f'No model is called "{name}".', suggestion(name, known, "")))
    return frozenset(name.partition("/")[0] for name in names)


def _assemble(context: BuildContext, parts: list[_Part], start: Path | None) -> tuple[Path, list[str]]:
    return _assemble_files(context, {part.name: part.file for part in parts if part.file}, start)


def _assemble_files(context: BuildContext, files: Mapping[str, Path], start: Path | None) -> tuple[Path, list[str]]:
    draft = context.draft("warehouse")
    if start:
        shutil.copyfile(start, draft)
    return draft, assemble(context, draft, files)


def _find_culprits(context: BuildContext, parts: list[_Part], last: LastBuild | None) -> None:
    """Start from the sources that are as the last build had them, and let the others in one by one."""
    staged_parts = {part.name: (part, part.file) for part in parts if part.file}
    admitted = {
        name: file for name, (_, file) in staged_parts.items() if last and last.staged.get(name) == key_of(file)
    }
    try:
        _assemble_files(context, admitted, None)
    except Exception as error:
        raise_unless_from_data(error)
        admitted = {}
        _assemble_files(context, admitted, None)  # If this fails too, no source is at fault.

    def join(name: str, file: Path) -> None:
        _assemble_files(context, {**admitted, name: file}, None)

    for name in staged_parts.keys() - admitted.keys() - SOURCES.keys():
        staged_parts.pop(name)[0].file = None  # Without its plug-in, no fewer of its loads can be tried.
    for name in sorted(staged_parts.keys() - admitted.keys(), key=lambda name: (SOURCES[name].precedence, name)):
        part = staged_parts[name][0]
        _stage(context, part, last, partial(join, name))
        admitted |= {name: part.file} if part.file else {}


def _failure(connection: Connection, part: _Part) -> str | None:
    sentences = []
    if part.cause:
        kept = f"{part.name} up to its load {part.load_ids[-1]}" if part.load_ids else f"nothing of {part.name}"
        sentences.append(f"{part.cause} The warehouse has {kept}.")
    if part.file:
        attach(connection, part.file, "staged", "read_only")
        unusable = rows(connection, "from staged.unusable_loads where is_current order by load_id desc limit 3")
        connection.execute("detach staged")
        sentences += [
            f"Every row of {part.name}'s load {load['load_id']} was rejected, so it withdraws nothing "
            f"({load['example']}). To leave it out, run `kwh retract {part.name} {load['load_id']}`."
            for load in unusable
        ]
    return " ".join(sentences) or None


def _swap(home: Home, draft: Path, parts: list[_Part], inputs: str | None) -> None:
    checksum = disk.checksum_of(draft)
    # A log left by someone's read-write session belongs to the old file, and would make the new one unopenable.
    Path(f"{home.database}.wal").unlink(missing_ok=True)
    disk.publish(draft, home.database)
    LastBuild(
        code=engine_fingerprint(),
        loads={part.name: part.load_ids for part in parts if part.file},
        database=disk.signature(home.database),
        checksum=checksum,
        raw=inputs,
        schemas=schemas_fingerprint(),
        staged={part.name: key_of(part.file) for part in parts if part.file},
        has_own_models=bool(own_files(home.models)),
    ).save(home)
