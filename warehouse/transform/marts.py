"""The staged sources to the published tables, checked, in a new database file."""

from collections.abc import Mapping
from pathlib import Path

from warehouse.database import Connection, attach, column, identifier, literal
from warehouse.models import INTERNAL, Model, create_macro, dependencies, published_macros, read_models, sql_path
from warehouse.sources import SOURCES
from warehouse.transform.cache import key_of
from warehouse.transform.fingerprints import build_fingerprint
from warehouse.transform.headers import CHECKS, INTERMEDIATE, MARTS, check_headers
from warehouse.transform.partitions import BUILT, refresh_partitions
from warehouse.transform.session import (
    DRAFT,
    STORAGE,
    BuildContext,
    ModelError,
    append_rows,
    join_order,
    repeated_key,
    set_folder,
)
from warehouse.transform.shapes import columns_of, create_shapes
from warehouse.transform.staging import declared

MADE_BY = f"{INTERNAL}.made_by"
"""The fingerprint of the code that built the file."""


def assemble(context: BuildContext, draft: Path, staged: Mapping[str, Path]) -> list[str]:
    """Build into `draft`, which is absent or a copy of the last warehouse. Returns the checks' warnings."""
    check_headers(read_models("intermediate").values(), INTERMEDIATE)
    check_headers(read_models("marts").values(), MARTS)
    models = read_models("intermediate", "marts")
    with context.connect() as connection:
        with context.step("marts/open"):
            _open_inputs(connection, staged)
            attach(connection, draft, "warehouse", f"{STORAGE}, {DRAFT}")
            # Vacuuming would rewrite a large origin's rows whenever a small one beside them changes. A row group is
            # still dropped once all its rows are, and each lasts only until its own origins have changed.
            connection.execute("use warehouse; set max_vacuum_tasks = 0")
            _keep_only_partitioned(connection, models)
            connection.execute(f"begin; {published_macros()}; commit")
            order = list(dependencies(connection, models))
        for name in context.progress.track("Building tables", order):
            with context.step(f"marts/{name}", models[name].path), join_order(connection, models[name]):
                written = _create(connection, models[name])
            with context.step(f"checks/grain of {name}"):
                _check_grain(connection, models[name], written)
        warnings = _run_checks(context, connection)
        with context.step("marts/save"):
            connection.execute(f"create or replace table {MADE_BY} as select {literal(build_fingerprint())} as code")
            connection.execute("checkpoint warehouse; use memory; detach warehouse")
    return warnings


def _open_inputs(connection: Connection, staged: Mapping[str, Path]) -> None:
    """Creates what sql/README.md lists for the marts."""
    shapes, precedences = create_shapes(connection, "memory"), {}
    append_rows(connection, "memory.source", [declared(s) for s in SOURCES.values() if s.name not in staged])
    for origin, path in staged.items():
        attach(connection, path, f"origin_{origin}", "read_only")
        (precedences[origin],) = column(connection, f"select precedence from origin_{origin}.source")
    sources = ["from memory.source", *(f"from origin_{origin}.source" for origin in staged)]
    views = [f"create temp view registered_sources as {' union all '.join(sources)}"]
    for shape in set(shapes) - {"source"}:
        parts = [f"select null::varchar as origin, null::integer as precedence, * from memory.{shape}"]
        parts += [f"select {literal(o)}, {precedences[o]}, * from origin_{o}.{shape}" for o in staged]
        views.append(f"create temp view staged_{shape} as {' union all '.join(parts)}")
    connection.execute(";".join(views))

    connection.execute(sql_path("raw", "staging_versions.sql").read_text(encoding="utf-8"))
    append_rows(connection, "staging_versions", [(origin, key_of(path)) for origin, path in staged.items()])
    set_folder(connection, sql_path("reference"))
    references = read_models("reference")
    for name in dependencies(connection, references):
        connection.execute(f"create temp view {name} as\n{references[name].sql}")


def _keep_only_partitioned(connection: Connection, models: Mapping[str, Model]) -> None:
    statements = [
        f"create schema if not exists {INTERNAL}",
        f"create table if not exists {BUILT} (model text, part text, version text)",
    ]
    statements += [
        f"drop table if exists {model.relation}"
        for model in models.values()
        if model.materialize in ("table", "internal") and "partition" not in model.directives
    ]
    # The checkpoint frees their blocks for the new tables.
    connection.execute(f"begin; {'; '.join(statements)}; commit; checkpoint warehouse")


def _create(connection: Connection, model: Model) -> str:
    """Returns a condition on the rows that were written."""
    name, kind, written = model.relation, model.materialize, "true"
    if kind == "macro":
        create_macro(connection, model)
        return written
    if "partition" in model.directives:
        written = refresh_partitions(connection, model)
    else:
        what = "temp table" if kind == "scratch" else "view" if kind.endswith("view") else "table"
        connection.execute(f"create or replace {what} {name} as\n{model.sql}")
    if kind in ("table", "view"):
        comments = [f"comment on {kind} {name} is {literal(model.description)}"]
        for column_name, text in model.describe(columns_of(connection, name)).items():
            comments.append(f"comment on column {name}.{identifier(column_name)} is {literal(text)}")
        connection.execute(f"begin; {'; '.join(comments)}; commit")
    elif model.columns:
        model.check_names(columns_of(connection, name))
    return written


def _check_grain(connection: Connection, model: Model, written: str) -> None:
    if model.materialize.endswith(("view", "macro")) or not model.grain or written == "false":
        return
    if example := repeated_key(connection, f"(from {model.relation} where {written})", model.grain):
        grain = ", ".join(map(identifier, model.grain))
        raise ModelError(f"Check failed: {model.name} has several rows for ({grain}) = {example} (in {model.path}).")


def _run_checks(context: BuildContext, connection: Connection) -> list[str]:
    checks, warnings = read_models("checks/marts"), []
    check_headers(checks.values(), CHECKS)
    for name, check in checks.items():
        with context.step(f"checks/{name}", check.path):
            offenders = connection.execute(f"{check.sql}\nlimit 3").fetchall()
        if offenders and "fail" in check.directives:
            raise ModelError(f"Check failed: {check.directives['fail']} Broken by {offenders}.")
        if offenders:
            warnings.append(f"{check.directives['warn']} Not so for {offenders}.")
    return warnings
