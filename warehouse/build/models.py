"""SQL files as models: their headers, and the order that follows from what they read."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from warehouse.core.database import Connection, column, literal
from warehouse.core.sql_files import sql_path
from warehouse.errors import ContractError

DIRECTIVES = (
    "grain", "fills", "rejects", "keeps", "incremental", "joins", "materialize", "parameters", "partition", "snapshot",
    "fail", "warn", "about", "zstd", "completed_by",
)  # fmt: skip
INTERNAL = "build"
"""The schema of tables that only views and later builds read."""
HEADER_ENTRY = re.compile(r"([a-z][a-z0-9_]*): (.+)")

_names_read: dict[str, frozenset[str]] = {}


@dataclass(frozen=True)
class Model:
    """One SELECT, in a file named after its table."""

    path: Path
    sql: str
    description: str
    directives: Mapping[str, str]
    columns: Mapping[str, str]

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def relation(self) -> str:
        """What other models call it."""
        return f"{INTERNAL}.{self.name}" if self.materialize.startswith("internal") else self.name

    @property
    def grain(self) -> list[str]:
        return self.listed("grain")

    def listed(self, directive: str) -> list[str]:
        return [name.strip() for name in self.directives.get(directive, "").split(",") if name]

    @property
    def materialize(self) -> str:
        """One of the kinds that sql/README.md lists."""
        return self.directives.get("materialize", "table")

    def error(self, problem: str) -> ContractError:
        return ContractError(f"{self.path}: {problem}")

    def check_names(self, names: Iterable[str]) -> None:
        """The header and the SELECT may not drift apart."""
        names = list(names)
        if unknown := [name for name in self.columns if name not in names]:
            raise self.error(f'"{unknown[0]}" in its header is neither a directive nor a column that it selects.')
        if stale := [name for name in [*self.grain, *self.listed("keeps"), *self.listed("zstd")] if name not in names]:
            raise self.error(f"its header names {', '.join(stale)}, which it does not select.")

    def describe(self, names: Iterable[str]) -> dict[str, str]:
        """Each column's description."""
        known, names = {**shared_columns(), **self.columns}, list(names)
        if undocumented := [name for name in names if name not in known]:
            raise self.error(f"it does not describe its column {', '.join(undocumented)}.")
        self.check_names(names)
        return {name: known[name] for name in names}


def read_model(path: Path) -> Model:
    return _parsed(path, path.read_bytes())


@cache
def _parsed(path: Path, content: bytes) -> Model:
    return parse_model(path, content.decode("utf-8-sig"))


def parse_model(path: Path, text: str, is_strict: bool = True) -> Model:
    """Unless `is_strict`, a header may be any comment."""
    sql = text.replace("\r\n", "\n").replace("\r", "\n")
    entries = {"": ""}
    current = ""
    for line in sql.lstrip().splitlines():
        if not line.startswith("--"):
            break
        text = line[2:].strip()
        if entry := HEADER_ENTRY.fullmatch(text):
            current, text = entry[1], entry[2]
            if current in entries and is_strict:
                raise ContractError(f'{path}: its header has "{current}" twice.')
        entries[current] = f"{entries.get(current, '')} {text}".strip()
    description = entries.pop("")
    directives = {key: entries.pop(key) for key in DIRECTIVES if key in entries}
    return Model(path, sql.rstrip().removesuffix(";"), description, directives, entries)


def models_in(paths: Iterable[Path]) -> dict[str, Model]:
    found: dict[str, Model] = {}
    for model in map(read_model, sorted(paths, key=lambda path: path.stem)):
        if found.setdefault(model.name, model) is not model:
            raise model.error(f"{found[model.name].path} has the same name.")
    return found


def read_models(*folders: str) -> dict[str, Model]:
    """The models in these folders of sql/, and in the folders below them."""
    return models_in(path for folder in folders for path in sql_path(folder).rglob("*.sql"))


@cache
def shared_columns() -> dict[str, str]:
    return tomllib.loads(sql_path("columns.toml").read_text(encoding="utf-8"))


def macro_statement(model: Model) -> str:
    return f"create or replace macro {model.relation}({model.directives['parameters']}) as table\n{model.sql}"


def create_macro(connection: Connection, model: Model) -> None:
    connection.execute(macro_statement(model))
    connection.execute(f"comment on macro table {model.relation} is {literal(model.description)}")


def dependencies(connection: Connection, models: Mapping[str, Model]) -> dict[str, set[str]]:
    """The models that each one reads, in an order that can be run."""
    return in_order(models, {name: names_read(connection, model) for name, model in models.items()})


def in_order(models: Mapping[str, Model], names: Mapping[str, Iterable[str]]) -> dict[str, set[str]]:
    reads = {}
    for name, model in models.items():
        also = [model.directives.get("partition", "").partition(" by ")[2], model.directives.get("incremental")]
        reads[name] = {other for other in (*names[name], *also) if other and other in models}
    try:
        return {
            name: reads[name] for name in TopologicalSorter({n: sorted(r) for n, r in reads.items()}).static_order()
        }
    except CycleError as error:
        circle = error.args[1]
        raise models[circle[0]].error(f"these models read each other in a circle: {' -> '.join(circle)}.") from None


def names_read(connection: Connection, model: Model) -> frozenset[str]:
    """The tables and table macros that it names, and the texts that it hands to those macros."""
    if model.sql not in _names_read:
        nodes = syntax_of(connection, model)
        ctes = {entry["key"] for node in nodes if "cte_map" in node for entry in node["cte_map"]["map"]}
        _names_read[model.sql] = frozenset(name for node in nodes for name in _tables(node)) - ctes
    return _names_read[model.sql]


def syntax_of(connection: Connection, model: Model) -> list[dict[str, Any]]:
    """Every node of its syntax tree."""
    nodes: list[dict[str, Any]] = []

    def note(node: dict[str, Any]) -> dict[str, Any]:
        nodes.append(node)
        return node

    tree = json.loads(column(connection, "select json_serialize_sql(?)", [model.sql])[0], object_hook=note)
    if tree["error"] or len(tree["statements"]) != 1:
        raise model.error(f"it is not one valid SELECT. {tree.get('error_message', '')}".strip())
    return nodes


def _tables(node: Mapping[str, Any]) -> Iterator[str]:
    if node.get("type") == "BASE_TABLE":
        yield node["table_name"]
    elif node.get("type") == "TABLE_FUNCTION":
        yield node["function"]["function_name"]
        yield from _strings(node["function"])


def _strings(tree: Any) -> Iterator[str]:
    if isinstance(tree, dict) and tree.get("kind") == "STRING":
        yield tree["text"]
    elif isinstance(tree, dict | list):
        for part in tree.values() if isinstance(tree, dict) else tree:
            yield from _strings(part)
