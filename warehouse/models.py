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

from warehouse.database import Connection, column, literal
from warehouse.errors import WarehouseError

PACKAGE = Path(__file__).resolve().parent
SQL = PACKAGE / "sql" if (PACKAGE / "sql").is_dir() else PACKAGE.parent / "sql"
DIRECTIVES = (
    "grain",
    "fills",
    "incremental",
    "joins",
    "materialize",
    "parameters",
    "partition",
    "snapshot",
    "fail",
    "warn",
)
HEADER_ENTRY = re.compile(r"([a-z][a-z0-9_]*): (.+)")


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
    def grain(self) -> list[str]:
        return self.listed("grain")

    def listed(self, directive: str) -> list[str]:
        return [name.strip() for name in self.directives.get(directive, "").split(",") if name]

    @property
    def materialize(self) -> str:
        """One of the kinds that docs/architecture.md lists."""
        return self.directives.get("materialize", "table")

    def describe(self, names: Iterable[str]) -> dict[str, str]:
        """Each column's description. The header and the SELECT may not drift apart."""
        known, names = {**shared_columns(), **self.columns}, list(names)
        if undocumented := [name for name in names if name not in known]:
            raise WarehouseError(f"{self.path.name} does not describe its column {', '.join(undocumented)}.")
        if stale := [name for name in [*self.columns, *self.grain] if name not in names]:
            raise WarehouseError(f"The header of {self.path.name} names {', '.join(stale)}, which it does not select.")
        return {name: known[name] for name in names}


def read_model(path: Path) -> Model:
    sql = path.read_text(encoding="utf-8")
    entries = {"": ""}
    current = ""
    for line in sql.splitlines():
        if not line.startswith("--"):
            break
        text = line[2:].strip()
        if entry := HEADER_ENTRY.fullmatch(text):
            current, text = entry[1], entry[2]
        entries[current] = f"{entries.get(current, '')} {text}".strip()
    description = entries.pop("")
    directives = {key: entries.pop(key) for key in DIRECTIVES if key in entries}
    return Model(path, sql, description, directives, entries)


def read_models(*folders: str) -> dict[str, Model]:
    return {path.stem: read_model(path) for folder in folders for path in sorted((SQL / folder).glob("*.sql"))}


@cache
def shared_columns() -> dict[str, str]:
    return tomllib.loads((SQL / "columns.toml").read_text(encoding="utf-8"))


def published_macros() -> str:
    """The macros that views need, as statements that store them in the current database."""
    return (
        (SQL / "macros" / "00_published.sql").read_text(encoding="utf-8").replace("create temp ", "create or replace ")
    )


def create_macro(connection: Connection, model: Model) -> None:
    connection.execute(f"create or replace macro {model.name}({model.directives['parameters']}) as table\n{model.sql}")
    connection.execute(f"comment on macro table {model.name} is {literal(model.description)}")


def dependencies(connection: Connection, models: Mapping[str, Model]) -> dict[str, set[str]]:
    """The models that each one reads, in an order that can be run."""
    reads = {}
    for name, model in models.items():
        tree = json.loads(column(connection, "select json_serialize_sql(?)", [model.sql])[0])
        if tree["error"]:
            raise WarehouseError(f"{model.path} is not one valid SELECT: {tree['error_message']}")
        reads[name] = (set(_tables(tree)) - set(_ctes(tree))) & models.keys()
        if "partition" in model.directives:
            reads[name].add("partition_versions")
    try:
        return {
            name: reads[name] for name in TopologicalSorter({n: sorted(r) for n, r in reads.items()}).static_order()
        }
    except CycleError as error:
        raise WarehouseError(f"These models read each other in a circle: {' -> '.join(error.args[1])}.") from None


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, dict):
            yield node
            pending.extend(node.values())
        elif isinstance(node, list):
            pending.extend(node)


def _tables(tree: Any) -> Iterator[str]:
    for node in _nodes(tree):
        if node.get("type") == "BASE_TABLE":
            yield node["table_name"]
        elif node.get("type") == "TABLE_FUNCTION":
            # A table macro is handed the tables that it reads by name.
            yield node["function"]["function_name"]
            yield from (part["text"] for part in _nodes(node["function"]) if part.get("kind") == "STRING")


def _ctes(tree: Any) -> Iterator[str]:
    return (entry["key"] for node in _nodes(tree) if "cte_map" in node for entry in node["cte_map"]["map"])
