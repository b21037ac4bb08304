"""The user's own SQL models, from <home>/models. They run last, with no access to files, and each fails alone."""

import re
from collections.abc import Mapping
from pathlib import Path

import duckdb

from warehouse.build.fingerprints import fingerprint
from warehouse.build.headers import OWN_MODELS, check_headers
from warehouse.build.marts import OWN, STATE, drop, hash_of_rows
from warehouse.build.model_limits import within_limits
from warehouse.build.models import INTERNAL, Model, names_read, parse_model, read_models, syntax_of
from warehouse.build.schemas import columns_of
from warehouse.build.session import DRAFT, STORAGE, BuildContext, limit_resources, repeated_key
from warehouse.build.state import WHOLE, State
from warehouse.core import limits
from warehouse.core.database import Connection, attach, column, identifier, literal, scratch_connection
from warehouse.core.decoding import decode
from warehouse.core.stopping import reraise_stop
from warehouse.errors import WarehouseError, first_line

BUILT_MODELS = f"{INTERNAL}.own_models"
"""The name and SQL of each one that was built, in an order that can be run."""
BROKEN_MODELS = f"{INTERNAL}.broken_models"
TABLE_FUNCTIONS = {"range", "generate_series", "unnest", "json_each", "json_tree", "repeat"}
TAKEN = re.compile(r"source_code|improvement_pairs_\w+")
"""Files of a snapshot that are no table of the warehouse."""


def build_own_models(context: BuildContext, draft: Path, folder: Path) -> list[str]:
    """Returns a message for each that is broken. Its table is dropped, since old rows would mislead."""
    with context.step("models"), scratch_connection() as connection:
        limit_resources(connection, context.settings, context.scratch / "spill")
        attach(connection, draft, "warehouse", f"{STORAGE}, {DRAFT}")
        connection.execute("use warehouse; set max_vacuum_tasks = 0; set enable_external_access = false")
        models = _OwnModels(connection, {path.stem.lower(): path for path in own_files(folder)}, context)
        models.build()
        connection.execute("checkpoint warehouse")
    return list(models.problems.values())


def own_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == ".sql")


def description_of(model: Model, name: str) -> str:
    """The header need not describe a column. A name is no proof that it means what it does elsewhere."""
    return model.columns.get(name, f"As {model.name}.sql selects it.")


def built_models(connection: Connection) -> list[Model]:
    if not _exists(connection, BUILT_MODELS):
        return []
    listed = connection.execute(f"select name, sql from {BUILT_MODELS} order by position").fetchall()
    return [parse_model(Path(f"{name}.sql"), sql, is_strict=False) for name, sql in listed]


def broken_models(connection: Connection) -> dict[str, str]:
    """Why the last build left each one out."""
    if not _exists(connection, BROKEN_MODELS):
        return {}
    return dict(connection.execute(f"select name, problem from {BROKEN_MODELS} order by name").fetchall())


def _exists(connection: Connection, table: str) -> bool:
    return bool(column(connection, "select 1 from duckdb_tables() where schema_name || '.' || table_name = ?", [table]))


class _OwnModels:
    def __init__(self, connection: Connection, paths: Mapping[str, Path], context: BuildContext) -> None:
        self.connection, self.paths = connection, paths
        self.selected, self.settings = set(context.selected), context.settings
        self.state, self.published = State(connection, STATE), read_models("marts")
        self.state.now = {name: parts for name, parts in self.state.before.items() if not name.startswith(OWN)}
        self.built: dict[str, Model] = {}
        self.problems: dict[str, str] = {}

    def build(self) -> None:
        for name in self.paths:
            self._provide(name, [])
        for key in self.state.before:
            if key.startswith(OWN) and (name := key.removeprefix(OWN)) not in self.built:
                drop(self.connection, name)
        self.state.save()
        self.connection.execute(f"create or replace table {BUILT_MODELS} (position integer, name text, sql text)")
        listed = [(position, name, model.sql) for position, (name, model) in enumerate(self.built.items())]
        for row in listed:
            self.connection.execute(f"insert into {BUILT_MODELS} values (?, ?, ?)", row)
        self.connection.execute(f"create or replace table {BROKEN_MODELS} (name text, problem text)")
        for problem in self.problems.items():
            self.connection.execute(f"insert into {BROKEN_MODELS} values (?, ?)", problem)

    def _provide(self, name: str, waiting: list[str]) -> None:
        if name in self.built or name in self.problems:
            return
        try:
            model = self._read(name)
            reads = sorted(self._reads(model))
            for other in (other for other in reads if other in self.paths and other not in self.published):
                if other in (*waiting, name):
                    raise model.error(
                        f"these models read each other in a circle: {' -> '.join([*waiting, name, other])}."
                    )
                self._provide(other, [*waiting, name])
                if other in self.problems:
                    raise model.error(f"it reads {other}, which is broken.")
            self._run(name, model, reads)
            self.built[name] = model
        except (WarehouseError, OSError, duckdb.Error) as error:
            reraise_stop(error)
            self.state.now.pop(OWN + name, None)
            cause = first_line(error) if not isinstance(error, WarehouseError) else str(error)
            self.problems[name] = (
                f"Your model {self.paths[name]} was left out: {cause.removeprefix(f'{self.paths[name]}: ')}"
            )

    def _read(self, name: str) -> Model:
        path = self.paths[name]
        if name in self.published or name in read_models("intermediate") or TAKEN.fullmatch(name):
            raise WarehouseError(f"the warehouse has its own {name}. Rename the file.")
        if not re.fullmatch(r"[a-z_][a-z0-9_]{0,99}", name):
            raise WarehouseError("its name may have only letters, digits and underscores. Rename the file.")
        if path.stat().st_size > limits.MODEL_BYTES:
            raise WarehouseError(f"it is larger than the limit of {limits.in_mib(limits.MODEL_BYTES)}.")
        model = parse_model(path, decode(path.read_bytes()), is_strict=False)
        check_headers([model], OWN_MODELS)
        return model

    def _reads(self, model: Model) -> set[str]:
        """Anything else could carry private rows into a snapshot, or change without a rebuild."""
        known, read = {*self.published, *self.paths}, set()
        for node in syntax_of(self.connection, model):
            if str(node.get("type")).endswith("_QUERY_NODE"):
                raise model.error("a model may only read, and this one writes.")
            if node.get("type") == "BASE_TABLE" and node.get("schema_name", "").lower() not in ("", "main"):
                raise model.error(f"it reads {node['schema_name']}.{node['table_name']}, which is not published.")
            if node.get("type") == "TABLE_FUNCTION":
                if (function := node["function"]["function_name"].lower()) not in {*known, *TABLE_FUNCTIONS}:
                    raise model.error(f"it calls {function}(), and may read only published tables and other models.")
                read.add(function)
            elif node.get("type") == "BASE_TABLE":
                read.add(node["table_name"].lower())
        # A CTE may have the model's own name.
        is_circle = model.name.lower() in map(str.lower, names_read(self.connection, model))
        return read & known - (set() if is_circle else {model.name.lower()})

    def _run(self, name: str, model: Model, reads: list[str]) -> None:
        connection, key, relation = self.connection, OWN + name, identifier(name)
        outputs = [self.state.output(OWN + other if other in self.built else other) for other in reads]
        upstream = (self.state.now[other][WHOLE].reason for other in reads if other in self.published)
        self.selected |= {name} if self.selected.intersection(reads) or "selected" in upstream else set()
        code = fingerprint(model.sql, *(self.state.now[OWN + o if o in self.built else o][WHOLE].code for o in reads))
        if not self.state.changes(key, code, {WHOLE: fingerprint(*outputs)}, name in self.selected).to_build:
            return
        if key in self.state.before:
            drop(connection, name)
        try:
            with within_limits(connection, self.settings):
                self._create(relation, model)
                # A view is read once too, so that its errors show now.
                self.state.set_output(key, hash_of_rows(connection, relation))
                if model.grain and (example := repeated_key(connection, relation, model.grain)):
                    raise model.error(f"it has several rows for ({', '.join(model.grain)}) = {example}.")
            comments = {f"{model.materialize} {relation}": model.description or "A model of your own."}
            for each in columns_of(connection, relation):
                comments[f"column {relation}.{identifier(each)}"] = description_of(model, each)
            connection.execute(";".join(f"comment on {what} is {literal(text)}" for what, text in comments.items()))
        except (WarehouseError, duckdb.Error):
            drop(connection, name)
            raise

    def _create(self, relation: str, model: Model) -> None:
        if model.materialize == "view":
            self.connection.execute(f"create view {relation} as\n{model.sql}")
            return
        # The database's file has no limit, and would not shrink again after a model that ran away.
        try:
            self.connection.execute(f'create temp table "unfinished model" as\n{model.sql}')
            self.connection.execute(f'create table {relation} as from "unfinished model"')
        finally:
            self.connection.execute('drop table if exists "unfinished model"')
