"""One source's raw loads to the shared staging tables, in a cached DuckDB file keyed by those loads and the SQL."""

import shutil
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path

from warehouse.build.code_analysis import analysed
from warehouse.build.fingerprints import fingerprint, staging_fingerprint, state_fingerprint
from warehouse.build.raw_tables import open_raw
from warehouse.build.record_changes import INDEX
from warehouse.build.record_index import updated_index
from warehouse.build.schemas import STAGED
from warehouse.build.session import DRAFT, BuildContext, append_rows
from warehouse.build.staging_models import reused_tables, run_models
from warehouse.core.database import Connection, Row, attach, rows
from warehouse.core.sql_files import sql_path
from warehouse.ingest.raw.history import History, public_upstreams, versions_of
from warehouse.ingest.raw.loads import Input, Load
from warehouse.sources.source import Source


def staged(context: BuildContext, source: Source, history: History) -> Path:
    public = public_upstreams(history.landed)
    loads = (f"{load.checksum} {load.loaded_at} {load.upstream_id in public}" for load in history.used)
    inputs = fingerprint(*loads, *sorted(history.omitted_inputs))
    key = f"{_reusable(source)}-{staging_fingerprint(source)[:12]}-{inputs}"
    if source.name not in context.selected and (cached := context.cache.find("staging", key)):
        return cached
    draft, unusable = _stage(context, source, history, ())
    if any(load["is_current"] for load in unusable):
        # Such a load says nothing of what the upstream still has, so it must withdraw nothing.
        draft, _ = _stage(context, source, history, unusable)
    return context.cache.keep("staging", key, draft)


def _reusable(source: Source) -> str:
    """What the keys start with of the stagings that a new one can start from."""
    return f"{source.name}-{state_fingerprint()[:6]}"


def _stage(context: BuildContext, source: Source, history: History, unusable: Sequence[Row]) -> tuple[Path, list[Row]]:
    partial = {load["load_id"] for load in unusable}

    def as_read(load: Load, entry: Input) -> Input:
        """Only an input that was read completely withdraws rows."""
        is_partial = source.keeps_rows or (load.load_id in partial and entry.state == "changed")
        return replace(entry, is_complete=False) if is_partial else entry

    every_version = versions_of(
        [replace(load, inputs=[as_read(load, e) for e in load.inputs]) for load in history.standing]
    )
    used = {load.load_id for load in history.used}
    versions = [v for v in every_version if v.load.load_id in used and v.input.name not in history.omitted_inputs]
    index, draft = updated_index(context, source, history.landed, every_version), context.draft(source.name)
    has_parts = reused_tables(source) or any(load.code_files for load in history.landed)
    if has_parts and (earlier := context.cache.find("staging", f"{_reusable(source)}-*")):
        shutil.copyfile(earlier, draft)
    with context.connect(source) as connection:
        with context.step(f"{source.name}/raw"):
            attach(connection, index, INDEX, "read_only")
            attach(connection, draft, STAGED, DRAFT)
            if context.keeps_models:
                connection.execute(f"create schema {STAGED}.models")
            raw = open_raw(connection, source, history, versions)
        state = run_models(context, raw)
        with context.step(f"{source.name}/checks"):
            found = list(unusable) or unusable_loads(connection, source)
            append_rows(connection, f"{STAGED}.unusable_loads", [tuple(load.values()) for load in found])
        with context.step(f"{source.name}/loads"):
            append_rows(connection, f"{STAGED}.source", [declared(source)])
            _add_loads(connection, history)
        with context.step("code/techniques"):
            analysed(context, connection, state, history)
        with context.step(f"{source.name}/save"):
            state.save()
            connection.execute(f"checkpoint {STAGED}; detach {STAGED}")
    return draft, found


def declared(source: Source) -> tuple[object, ...]:
    """Its row of sql/schemas/runner/source.sql."""
    return source.name, int(source.precedence), source.kernelindex_name, *astuple(source.terms)


def unusable_loads(connection: Connection, source: Source) -> list[Row]:
    query = sql_path("raw", "unusable_loads.sql").read_text(encoding="utf-8")
    return rows(connection, query, {"describing_kinds": list(source.describing_kinds)})


def _add_loads(connection: Connection, history: History) -> None:
    public, omitted, used = public_upstreams(history.landed), history.omitted_inputs, history.used
    loads = []
    for load in used:
        is_private, unchanged = load.upstream_id not in public, [name for name in load.unchanged if name not in omitted]
        loads.append((load.load_id, load.loaded_at, load.address, load.upstream_id, is_private, unchanged))
    append_rows(connection, f"{STAGED}.loads", loads)
    connection.execute(
        f"""
        insert into {STAGED}.inputs
        select version_id, load_id, input, 'changed', null, row_count, previous_version_id, last_seen_at, ended_at
        from versions
        """
    )
    others = [
        (None, load.load_id, entry.name, entry.state, entry.note, 0, None, None, None)
        for load in used
        for entry in load.inputs
        if entry.state != "changed" and entry.name not in omitted
    ]
    append_rows(connection, f"{STAGED}.inputs", others)
