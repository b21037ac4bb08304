"""The views and macros that a snapshot does not store, for this package and for plain DuckDB."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Sequence

import duckdb

from warehouse.build.models import INTERNAL, dependencies, macro_statement, read_models
from warehouse.core.database import Connection, identifier, literal, scratch_connection
from warehouse.kernels.macros import published_macros
from warehouse.snapshots.tables import Table

HEADER = """\
-- The warehouse's tables, views and macros, over this snapshot's files. In this folder, with DuckDB 1.4 or later:
--     duckdb -init views.sql
"""


def add_views(connection: Connection, stored: Collection[str]) -> list[str]:
    """Makes those that are not stored, and returns the statements that did."""
    models = {name: m for name, m in read_models("intermediate").items() if m.materialize == "internal macro"}
    models |= read_models("marts", "snapshot")
    rest = {name: m for name, m in models.items() if m.materialize.endswith(("view", "macro")) and name not in stored}
    connection.execute(schema := f"create schema if not exists {INTERNAL}")
    made = [schema]
    for model in map(rest.__getitem__, dependencies(connection, rest)):
        is_macro = model.materialize.endswith("macro")
        statement = macro_statement(model) if is_macro else f"create or replace view {model.relation} as\n{model.sql}"
        # One that reads what an older snapshot lacks is left out, so that the others still open.
        with contextlib.suppress(duckdb.BinderException, duckdb.CatalogException):
            connection.execute(statement)
            made.append(statement.strip().removesuffix(";"))
    return made


def views_script(tables: Sequence[Table]) -> str:
    """Its paths are relative, so the folder can move."""
    files = defaultdict(list)
    for table in (table for table in tables if not table.split_of):
        files[table.part_of or table.name].append(table)
    statements = []
    with scratch_connection() as connection:
        connection.execute(published_macros())
        for name, parts in files.items():
            columns = ", ".join(f"{identifier(column.name)} {column.type}" for column in parts[0].columns)
            connection.execute(f"create table {identifier(name)} ({columns})")
            paths = ", ".join(literal(part.path.name) for part in parts)
            statements.append(f"create or replace view {identifier(name)} as from read_parquet([{paths}])")
        statements += add_views(connection, files)
    return "\n".join([HEADER, published_macros(), *(f"{statement}\n;" for statement in statements), ""])
