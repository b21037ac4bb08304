"""The staged sources to the published tables, checked, in a new database file."""

from collections.abc import Mapping
from dataclasses import astuple, fields
from pathlib import Path

from warehouse.database import Connection, attach, column, identifier, literal
from warehouse.models import Model, create_macro, dependencies, published_macros, read_models
from warehouse.sources import SOURCES
from warehouse.sources.source import Terms
from warehouse.transform.cache import key_of
from warehouse.transform.session import STORAGE, BuildContext, ModelError, create_table, repeated_key
from warehouse.transform.staging_models import create_shapes

INTERNAL = "build"
"""The schema of tables that only views and later builds read."""
PARTITIONS = f"{INTERNAL}.partitions"
"""For each origin, the version of its rows in the partitioned tables."""


def assemble(context: BuildContext, draft: Path, staged: Mapping[str, Path]) -> list[str]:
    """Build into `draft`, which is absent or a copy of the last warehouse. Returns the checks' warnings."""
    marts = read_models("marts")
    with context.connect() as connection:
        with context.step("marts/open"):
            _open_inputs(connection, staged)
            attach(connection, draft, "warehouse", STORAGE)
            # Vacuuming would rewrite a large origin's rows whenever a small one beside them changes. A row group is
            # still dropped once all its rows are, and each lasts only until its own origins have changed.
            connection.execute("use warehouse; set max_vacuum_tasks = 0")
            _keep_only_partitioned(connection, marts)
            connection.execute(published_macros())
            references = read_models("reference")
            for name in dependencies(connection, references):
                connection.execute(f"create temp view {name} as\n{references[name].sql}")
            order = list(dependencies(connection, marts))
        for name in context.progress.track("Building tables", order):
            with context.step(f"marts/{name}"):
                _create(connection, marts[name])
            with context.step(f"checks/grain of {name}"):
                _check_grain(connection, marts[name])
        warnings = _run_checks(context, connection)
        with context.step("marts/save"):
            connection.execute(f"create or replace table {PARTITIONS} as from partition_versions")
            connection.execute("checkpoint warehouse; use memory; detach warehouse")
    return warnings


def _open_inputs(connection: Connection, staged: Mapping[str, Path]) -> None:
    shapes = create_shapes(connection, "memory")
    for origin, path in staged.items():
        attach(connection, path, f"staged_{origin}", "read_only")
    for shape in shapes:
        parts = [f"select null::varchar as origin, null::integer as precedence, * from memory.{shape}"]
        parts += [f"select {literal(o)}, {SOURCES[o].precedence}, * from staged_{o}.{shape}" for o in staged]
        connection.execute(f"create temp view staged_{shape} as {' union all '.join(parts)}")

    terms = {field.name: "boolean" if field.type is bool else "varchar" for field in fields(Terms)}
    registry = [(s.name, s.kernelindex_name, *astuple(s.terms)) for s in SOURCES.values()]
    create_table(connection, "registered_sources", {"source": "text", "kernelindex_name": "text", **terms}, registry)
    versions = [(origin, key_of(path)) for origin, path in staged.items()]
    create_table(connection, "staging_versions", {"origin": "varchar", "version": "varchar"}, versions)


def _keep_only_partitioned(connection: Connection, marts: Mapping[str, Model]) -> None:
    connection.execute(
        f"create schema if not exists {INTERNAL}; create table if not exists {PARTITIONS} (origin text, version text)"
    )
    for model in marts.values():
        if model.materialize == "table" and "partition" not in model.directives:
            connection.execute(f"drop table if exists {model.name}")
        elif model.materialize == "internal":
            connection.execute(f"drop table if exists {INTERNAL}.{model.name}")
    connection.execute("checkpoint warehouse")  # Frees their blocks for the new tables.


def _create(connection: Connection, model: Model) -> None:
    name, kind = model.name, model.materialize
    if kind == "scratch":
        connection.execute(f"create temp table {name} as\n{model.sql}")
    elif kind == "internal":
        connection.execute(f"create table {INTERNAL}.{name} as\n{model.sql}")
    elif kind == "macro":
        create_macro(connection, model)
    else:
        if "partition" in model.directives:
            _refresh_partitions(connection, model)
        else:
            connection.execute(f"create or replace {kind} {name} as\n{model.sql}")
        comments = [f"comment on {kind} {name} is {literal(model.description)}"]
        for column_name, text in model.describe(connection.table(name).columns).items():
            comments.append(f"comment on column {name}.{identifier(column_name)} is {literal(text)}")
        connection.execute(f"begin; {'; '.join(comments)}; commit")


def _changed_origins(connection: Connection) -> str:
    origins = column(
        connection,
        f"select origin from partition_versions full join {PARTITIONS} as built using (origin) "
        "where partition_versions.version is distinct from built.version",
    )
    return f"origin in ({', '.join(map(literal, origins))})" if origins else "false"


def _refresh_partitions(connection: Connection, model: Model) -> None:
    """Rewrite only the rows of origins that changed, so that a small source never costs a large one's time."""
    changed = _changed_origins(connection)
    connection.execute(f"create table if not exists {model.name} as from (\n{model.sql}\n) limit 0")
    if column(connection, f"delete from {model.name} where {changed}")[0]:
        connection.execute("checkpoint warehouse")
    connection.execute(f"insert into {model.name} from (\n{model.sql}\n) where {changed}")


def _check_grain(connection: Connection, model: Model) -> None:
    if model.materialize != "table" or not model.grain:
        return
    is_partitioned = "partition" in model.directives
    rows = f"(from {model.name} where {_changed_origins(connection)})" if is_partitioned else model.name
    if example := repeated_key(connection, rows, model.grain):
        grain = ", ".join(map(identifier, model.grain))
        raise ModelError(f"Check failed: {model.name} has several rows for ({grain}) = {example}.")


def _run_checks(context: BuildContext, connection: Connection) -> list[str]:
    warnings = []
    for name, check in read_models("checks").items():
        with context.step(f"checks/{name}"):
            offenders = connection.execute(f"{check.sql}\nlimit 3").fetchall()
        if offenders and "fail" in check.directives:
            raise ModelError(f"Check failed: {check.directives['fail']} Broken by {offenders}.")
        if offenders:
            warnings.append(f"{check.directives['warn']} Not so for {offenders}.")
    return warnings
