"""The staged sources to the published tables, checked, in a new database file."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from warehouse.build.cache import key_of
from warehouse.build.completion import completing
from warehouse.build.fingerprints import build_fingerprint, fingerprint
from warehouse.build.headers import CHECKS, INTERMEDIATE, MARTS, check_headers
from warehouse.build.instance import WORK, use
from warehouse.build.models import INTERNAL, Model, create_macro, dependencies, in_order, names_read, read_models
from warehouse.build.partitions import PARTS, refresh_partitions
from warehouse.build.schemas import create_staging_tables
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
from warehouse.build.staging import declared
from warehouse.build.staging_models import LASTING
from warehouse.build.state import WHOLE, Changes, Part, State
from warehouse.core.database import Connection, attach, column, identifier, literal
from warehouse.core.sql_files import sql_path
from warehouse.kernels.macros import published_macros
from warehouse.sources import SOURCES

MADE_BY = f"{INTERNAL}.made_by"
"""The fingerprint of the code that built the file, and what each model of that code reads."""
STATE = f"{INTERNAL}.state"
OWN = "models/"
"""What the state's names of the user's own models start with."""
PARTS_STAGED = """
    select model, case when min(inputs) = '' then format('{{:,}} rows, {{}}', count(*), why) else min(part) end, why
    from (select *, case when ? then reason else 'unchanged' end as why from origin_{origin}.state where model <> '')
    group by model, why, case when inputs <> '' then part end
"""
BUILT_AS = """
    select kind, schema_name from (
        select 'table' as kind, database_name, schema_name, table_name as name from duckdb_tables()
        union all select 'view', database_name, schema_name, view_name from duckdb_views()
        union all select 'macro table', database_name, schema_name, function_name from duckdb_functions()
        where function_type = 'table_macro'
    )
    where database_name = 'warehouse' and name = $name
"""
COLUMNS = """
    select table_name, list(column_name order by column_index) from duckdb_columns()
    where database_name = 'warehouse' or (database_name = 'temp' and not starts_with(table_name, 'staged_'))
    group by table_name
"""
HASHED_ROWS = 200_000
"""A table up to this size is hashed, so that its readers are skipped if it came out the same."""


def assemble(context: BuildContext, draft: Path, staged: Mapping[str, Path]) -> list[str]:
    """Build into `draft`, which is absent or a copy of the last warehouse. Returns the checks' warnings."""
    check_headers(read_models("intermediate").values(), INTERMEDIATE)
    check_headers(read_models("marts").values(), MARTS)
    with context.connect() as connection:
        with context.step("marts/open"):
            inputs, is_first = _open_inputs(connection, staged), not draft.exists()
            attach(connection, draft, "warehouse", f"{STORAGE}, {DRAFT}")
            use(connection, "warehouse")
            # Vacuuming would rewrite a large origin's rows whenever a small one beside them changes. A row group is
            # still dropped once all its rows are, and each lasts only until its own origins have changed.
            connection.execute("set max_vacuum_tasks = 0")
            if is_first:
                connection.execute(f"create schema {INTERNAL}; {published_macros()}")
                connection.execute(f"create table {STATE} as from {WORK}.state")
                connection.execute(f"create table {MADE_BY} (code varchar, reads varchar)")
                published = literal(sql_path("published.json").read_text("utf-8"))
                connection.execute(f"create table {INTERNAL}.published_columns as select {published} as text")
            marts = _Marts(context, connection, inputs)
            marts.note_stagings(staged)
        marts.build()
        warnings = marts.check()
        with context.step("marts/save"):
            marts.state.save()
            connection.execute(f"delete from {MADE_BY}")
            connection.execute(f"insert into {MADE_BY} values (?, ?)", [marts.code, json.dumps(marts.names)])
            connection.execute(f"checkpoint warehouse; use {WORK}; detach warehouse; reset max_vacuum_tasks")
    return warnings


class _Marts:
    def __init__(self, context: BuildContext, connection: Connection, inputs: Mapping[str, str]) -> None:
        self.context, self.connection, self.state = context, connection, State(connection, STATE)
        self.models, self.outputs = read_models("intermediate", "marts"), dict(inputs)
        self.code = build_fingerprint()
        known = column(connection, f"select reads from {MADE_BY} where code = ?", [self.code])
        self.names: dict[str, list[str]] = (
            json.loads(known[0]) if known else {n: sorted(names_read(connection, m)) for n, m in self.models.items()}
        )
        self.reads, self.made = in_order(self.models, self.names), set[str]()
        self.codes: dict[str, str] = {}
        self.created: list[Model] = []
        self.selected = set(context.selected)

    def note_stagings(self, staged: Mapping[str, Path]) -> None:
        """So that one table tells of the whole build."""
        for origin, path in staged.items():
            code, _, inputs = key_of(path).rpartition("-")
            is_rebuilt = self.state.changes(f"{origin}/", code, {WHOLE: inputs}, origin in self.selected).to_build
            summary = self.connection.execute(PARTS_STAGED.format(origin=origin), [bool(is_rebuilt)]).fetchall()
            for model, part, reason in summary:
                self.state.now.setdefault(f"{origin}/{model}", {})[part] = Part("", "", "", reason)

    def build(self) -> None:
        for name in self.state.before.keys() - self.models.keys():
            if name.startswith(OWN):
                self.state.carry_over(name)
            elif name.isidentifier():
                drop(self.connection, name)
        # A module may read any other table, and no model reads what it completes.
        order = sorted(self.reads, key=lambda name: "completed_by" in self.models[name].directives)
        for name in self.context.progress.track("Building tables", order):
            model, upstream = self.models[name], sorted(self.reads[name])
            # With that of all that it reads, since a part's version says nothing of the SQL behind it.
            self.codes[name] = fingerprint(model.sql, *(self.codes[other] for other in upstream))
            self.selected |= {name} if self.selected.intersection(upstream) else set()
            changes = self._changes(name, self.codes[name], {*upstream, *self.names[name]})
            if changes.is_new_code or (changes.to_build and not model.materialize.endswith(("view", "macro"))):
                self._run(model, changes.is_new_code)
            elif "partition" in model.directives:
                self.state.carry_over(name + PARTS)
            self.outputs[name] = self.state.output(name)
        with self.context.step("marts/comments"):
            _describe(self.connection, self.created)

    def check(self) -> list[str]:
        checks, warnings = read_models("checks/marts"), list[str]()
        check_headers(checks.values(), CHECKS)
        for name, check in checks.items():
            # A check may be several statements, so it is taken to read every name that it mentions.
            key, words = f"checks/{name}", set(re.findall(r"\w+", check.sql))
            if self._changes(key, fingerprint(check.sql), words).to_build:
                self._provide(words)
                with self.context.step(key, check.path):
                    offenders = self.connection.execute(f"{check.sql}\nlimit 3").fetchall()
                if offenders and "fail" in check.directives:
                    raise ModelError(f"Check failed: {check.directives['fail']} Broken by {offenders}.")
                self.state.set_output(key, f"{check.directives['warn']} Not so for {offenders}." if offenders else "")
            warnings += filter(None, [self.state.output(key)])
        return warnings

    def _changes(self, name: str, code: str, reads: Collection[str]) -> Changes:
        inputs = fingerprint(*(f"{other} {self.outputs[other]}" for other in sorted(reads) if other in self.outputs))
        return self.state.changes(name, code, {WHOLE: inputs}, name in self.selected)

    def _provide(self, names: Collection[str]) -> None:
        """A scratch table that did not change is made only once something reads it."""
        for name in self.reads:
            if name in names and name not in self.made and self.models[name].materialize == "scratch":
                self._run(self.models[name], is_new=False)

    def _run(self, model: Model, is_new: bool) -> None:
        self._provide(self.reads[model.name])
        connection, name, written = self.connection, model.name, "true"
        with self.context.step(f"marts/{name}", model.path), join_order(connection, model):
            if is_new and name in self.state.before:
                drop(connection, name)
            if model.materialize.endswith("macro"):
                create_macro(connection, model)
            elif model.materialize.endswith("view"):
                connection.execute(f"create view {model.relation} as\n{model.sql}")
            elif "partition" in model.directives:
                code, is_selected = self.codes[name], name in self.selected
                written = refresh_partitions(connection, model, self.state, code, is_new, is_selected)
            elif "completed_by" in model.directives:
                with completing(connection, model, is_new):
                    self._fill(model, is_new)
            elif (count := self._fill(model, is_new)) <= HASHED_ROWS:
                self.state.set_output(name, hash_of_rows(connection, model.relation) if count else "no rows")
                written = "true" if count > 1 else "false"
            if is_new:
                self.created.append(model)
        with self.context.step(f"checks/grain of {name}"):
            _check_grain(connection, model, written)
        self.made.add(name)

    def _fill(self, model: Model, is_new: bool) -> int:
        """Returns the number of rows."""
        if model.materialize == "scratch" or is_new:
            what = "temp table" if model.materialize == "scratch" else "table"
            return int(column(self.connection, f"create {what} {model.relation} as\n{model.sql}")[0])
        if column(self.connection, f"delete from {model.relation}")[0] > HASHED_ROWS:
            self.connection.execute("checkpoint warehouse")  # Frees their blocks for the new rows.
        return int(column(self.connection, f"insert into {model.relation}\n{model.sql}")[0])


def hash_of_rows(connection: Connection, relation: str) -> str:
    return str(column(connection, f"select count(*) || '/' || coalesce(sum(hash(*columns(*))), 0) from {relation}")[0])


def drop(connection: Connection, name: str) -> None:
    """Whatever kind of thing an earlier build made of it."""
    for kind, schema in connection.execute(BUILT_AS, {"name": name}).fetchall():
        connection.execute(f"drop {kind} warehouse.{schema}.{identifier(name)}")


def _open_inputs(connection: Connection, staged: Mapping[str, Path]) -> dict[str, str]:
    """Creates what sql/README.md lists for the marts, and gives each a text that changes whenever its rows could."""
    tables, precedences = create_staging_tables(connection, WORK), {}
    append_rows(connection, f"{WORK}.source", [declared(s) for s in SOURCES.values() if s.name not in staged])
    for origin, path in staged.items():
        attach(connection, path, f"origin_{origin}", "read_only")
        (precedences[origin],) = column(connection, f"select precedence from origin_{origin}.source")
    sources = [f"from {WORK}.source", *(f"from origin_{origin}.source" for origin in staged)]
    views = [f"create temp view registered_sources as {' union all '.join(sources)}"]
    filled = connection.execute(
        "select database_name, table_name from duckdb_tables() where estimated_size > 0"
    ).fetchall()
    origins = {
        table: [o for o in staged if (f"origin_{o}", table) in filled]
        for table in tables
        if table not in (*LASTING, "source")
    }
    for table in origins:
        parts = [f"select null::varchar as origin, null::integer as precedence, * from {WORK}.{table}"]
        parts += [f"select {literal(o)}, {precedences[o]}, * from origin_{o}.{table}" for o in origins[table]]
        views.append(f"create temp view staged_{table} as {' union all '.join(parts)}")
    connection.execute(";".join(views))

    connection.execute(sql_path("raw", "staging_versions.sql").read_text(encoding="utf-8"))
    append_rows(connection, "staging_versions", [(origin, key_of(staged[origin])) for origin in origins["runs"]])
    set_folder(connection, sql_path("reference"))
    references = read_models("reference")
    for name in dependencies(connection, references):
        connection.execute(f"create temp view {name} as\n{references[name].sql}")
    versions = {f"staged_{table}": str([key_of(staged[o]) for o in sorted(found)]) for table, found in origins.items()}
    declarations = str(connection.execute("from registered_sources order by all").fetchall())
    return {**versions, "staging_versions": versions["staged_runs"], "registered_sources": declarations}


def _describe(connection: Connection, models: Sequence[Model]) -> None:
    """The catalog has the columns of all at once, where asking each view would bind it again."""
    columns, comments = dict(connection.execute(COLUMNS).fetchall()) if models else {}, []
    for model in models:
        name, kind = model.name, model.materialize
        if kind in ("table", "view"):
            comments.append(f"comment on {kind} {name} is {literal(model.description)}")
            for each, text in model.describe(columns[name]).items():
                comments.append(f"comment on column {name}.{identifier(each)} is {literal(text)}")
        elif model.columns and not kind.endswith("macro"):
            model.check_names(columns[name])
    connection.execute(";".join(["begin", *comments, "commit"]))


def _check_grain(connection: Connection, model: Model, written: str) -> None:
    if model.materialize.endswith(("view", "macro")) or not model.grain or written == "false":
        return
    if example := repeated_key(connection, f"(from {model.relation} where {written})", model.grain):
        grain = ", ".join(map(identifier, model.grain))
        raise ModelError(f"Check failed: {model.name} has several rows for ({grain}) = {example} (in {model.path}).")
