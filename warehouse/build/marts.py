"""The staged sources to the published tables, checked, in a new database file."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from warehouse.build.cache import key_of
from warehouse.build.fingerprints import build_fingerprint
from warehouse.build.headers import CHECKS, INTERMEDIATE, MARTS, check_headers
from warehouse.build.instance import WORK, use
from warehouse.build.models import (
    INTERNAL,
    Model,
    create_macro,
    dependencies,
    names_read,
    published_macros,
    read_models,
    sql_path,
)
from warehouse.build.partitions import BUILT, refresh_partitions
from warehouse.build.reuse import HASHED_ROWS, ModelStates
from warehouse.build.session import (
    DRAFT,
    STORAGE,
    BuildContext,
    ModelError,
    append_rows,
    join_order,
    repeated_key,
    set_folder,
)
from warehouse.build.shapes import columns_of, create_shapes
from warehouse.build.staging import declared
from warehouse.core.database import Connection, attach, column, identifier, literal
from warehouse.sources import SOURCES

MADE_BY = f"{INTERNAL}.made_by"
"""The fingerprint of the code that built the file."""


def assemble(context: BuildContext, draft: Path, staged: Mapping[str, Path]) -> list[str]:
    """Build into `draft`, which is absent or a copy of the last warehouse. Returns the checks' warnings."""
    check_headers(read_models("intermediate").values(), INTERMEDIATE)
    check_headers(read_models("marts").values(), MARTS)
    models = read_models("intermediate", "marts")
    with context.connect() as connection:
        with context.step("marts/open"):
            inputs = _open_inputs(connection, staged)
            attach(connection, draft, "warehouse", f"{STORAGE}, {DRAFT}")
            # Vacuuming would rewrite a large origin's rows whenever a small one beside them changes. A row group is
            # still dropped once all its rows are, and each lasts only until its own origins have changed.
            use(connection, "warehouse")
            connection.execute(f"set max_vacuum_tasks = 0; create schema if not exists {INTERNAL}")
            marts = _Marts(context, connection, models, ModelStates(connection, inputs))
        marts.build()
        warnings = marts.check()
        with context.step("marts/save"):
            marts.states.save()
            connection.execute(f"checkpoint warehouse; use {WORK}; detach warehouse; reset max_vacuum_tasks")
    return warnings


class _Marts:
    def __init__(
        self, context: BuildContext, connection: Connection, models: Mapping[str, Model], states: ModelStates
    ) -> None:
        self.context, self.connection, self.models, self.states = context, connection, models, states
        self.reads, self.made = dependencies(connection, models), set[str]()
        if states.is_first_build:
            connection.execute(
                f"""
                {published_macros()};
                create table {BUILT} (model text, part text, version text);
                create table {MADE_BY} as select {literal(build_fingerprint())} as code
                """
            )

    def build(self) -> None:
        for name in self.context.progress.track("Building tables", list(self.reads)):
            model = self.models[name]
            is_current = self.states.is_current(name, self.reads[name] | names_read(self.connection, model))
            if self.states.is_first_build or not (is_current or model.materialize.endswith(("view", "macro"))):
                self._run(model)

    def check(self) -> list[str]:
        checks, warnings = read_models("checks/marts"), list[str]()
        check_headers(checks.values(), CHECKS)
        for name, check in checks.items():
            # A check may be several statements, so it is taken to read every name that it mentions.
            key, words = f"checks/{name}", set(re.findall(r"\w+", check.sql))
            if not self.states.is_current(key, words):
                self._provide(words)
                with self.context.step(key, check.path):
                    offenders = self.connection.execute(f"{check.sql}\nlimit 3").fetchall()
                if offenders and "fail" in check.directives:
                    raise ModelError(f"Check failed: {check.directives['fail']} Broken by {offenders}.")
                self.states.note(key, f"{check.directives['warn']} Not so for {offenders}." if offenders else "")
            warnings += filter(None, [self.states.output(key)])
        return warnings

    def _provide(self, names: Collection[str]) -> None:
        """A scratch table that did not change is made only once something reads it."""
        for name in self.reads:
            if name in names and name not in self.made and self.models[name].materialize == "scratch":
                self._run(self.models[name])

    def _run(self, model: Model) -> None:
        self._provide(self.reads[model.name])
        connection, written = self.connection, "true"
        with self.context.step(f"marts/{model.name}", model.path), join_order(connection, model):
            if model.materialize.endswith("macro"):
                create_macro(connection, model)
            elif model.materialize.endswith("view"):
                connection.execute(f"create view {model.relation} as\n{model.sql}")
            elif "partition" in model.directives:
                written = refresh_partitions(connection, model, self.states.is_first_build)
            else:
                self.states.note_rows(model, self._fill(model))
            if self.states.is_first_build:
                _describe(connection, model)
        with self.context.step(f"checks/grain of {model.name}"):
            _check_grain(connection, model, written)
        self.made.add(model.name)

    def _fill(self, model: Model) -> int:
        """Returns the number of rows."""
        if model.materialize == "scratch" or self.states.is_first_build:
            what = "temp table" if model.materialize == "scratch" else "table"
            return int(column(self.connection, f"create {what} {model.relation} as\n{model.sql}")[0])
        if column(self.connection, f"delete from {model.relation}")[0] > HASHED_ROWS:
            self.connection.execute("checkpoint warehouse")  # Frees their blocks for the new rows.
        return int(column(self.connection, f"insert into {model.relation}\n{model.sql}")[0])


def _open_inputs(connection: Connection, staged: Mapping[str, Path]) -> dict[str, str]:
    """Creates what sql/README.md lists for the marts, and gives each a text that changes whenever its rows could."""
    shapes, precedences = create_shapes(connection, WORK), {}
    append_rows(connection, f"{WORK}.source", [declared(s) for s in SOURCES.values() if s.name not in staged])
    for origin, path in staged.items():
        attach(connection, path, f"origin_{origin}", "read_only")
        (precedences[origin],) = column(connection, f"select precedence from origin_{origin}.source")
    sources = [f"from {WORK}.source", *(f"from origin_{origin}.source" for origin in staged)]
    views = [f"create temp view registered_sources as {' union all '.join(sources)}"]
    filled = connection.execute(
        "select database_name, table_name from duckdb_tables() where estimated_size > 0"
    ).fetchall()
    origins = {shape: [o for o in staged if (f"origin_{o}", shape) in filled] for shape in shapes if shape != "source"}
    for shape in origins:
        parts = [f"select null::varchar as origin, null::integer as precedence, * from {WORK}.{shape}"]
        parts += [f"select {literal(o)}, {precedences[o]}, * from origin_{o}.{shape}" for o in origins[shape]]
        views.append(f"create temp view staged_{shape} as {' union all '.join(parts)}")
    connection.execute(";".join(views))

    connection.execute(sql_path("raw", "staging_versions.sql").read_text(encoding="utf-8"))
    append_rows(connection, "staging_versions", [(origin, key_of(staged[origin])) for origin in origins["runs"]])
    set_folder(connection, sql_path("reference"))
    references = read_models("reference")
    for name in dependencies(connection, references):
        connection.execute(f"create temp view {name} as\n{references[name].sql}")
    versions = {f"staged_{shape}": str([key_of(staged[o]) for o in sorted(found)]) for shape, found in origins.items()}
    declarations = str(connection.execute("from registered_sources order by all").fetchall())
    return {**versions, "staging_versions": versions["staged_runs"], "registered_sources": declarations}


def _describe(connection: Connection, model: Model) -> None:
    name, kind = model.relation, model.materialize
    if kind in ("table", "view"):
        comments = [f"comment on {kind} {name} is {literal(model.description)}"]
        for column_name, text in model.describe(columns_of(connection, name)).items():
            comments.append(f"comment on column {name}.{identifier(column_name)} is {literal(text)}")
        connection.execute(f"begin; {'; '.join(comments)}; commit")
    elif model.columns and not kind.endswith("macro"):
        model.check_names(columns_of(connection, name))


def _check_grain(connection: Connection, model: Model, written: str) -> None:
    if model.materialize.endswith(("view", "macro")) or not model.grain or written == "false":
        return
    if example := repeated_key(connection, f"(from {model.relation} where {written})", model.grain):
        grain = ", ".join(map(identifier, model.grain))
        raise ModelError(f"Check failed: {model.name} has several rows for ({grain}) = {example} (in {model.path}).")
