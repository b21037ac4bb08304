"""The tables that staging ends in, which sql/shapes/ describes, and the matching of a model's columns to them."""

import difflib
from collections.abc import Collection, Mapping

from warehouse.build.models import Model, models_in, sql_path
from warehouse.core.database import Connection, identifier

STAGED = "staged"
TIMINGS = "timings"
"""The one shape that is not stored as it is filled."""
RECORD_COLUMNS = ("record_id", "version_id", "last_version_id", "rejection")


def fillable_shapes() -> dict[str, Model]:
    return models_in(sql_path("shapes").glob("*.sql"))


def stored_shapes() -> dict[str, Model]:
    return {name: shape for name, shape in models_in(sql_path("shapes").rglob("*.sql")).items() if name != TIMINGS}


def create_shapes(connection: Connection, catalog: str) -> list[str]:
    """Creates those that the catalog lacks, empty."""
    shapes = stored_shapes()
    statements = ";\n".join(shape.sql for shape in shapes.values())
    connection.execute(
        f"begin; {statements.replace('create table ', f'create table if not exists {catalog}.')}; commit"
    )
    return list(shapes)


def columns_of(connection: Connection, relation: str) -> dict[str, str]:
    """Each column's type."""
    return {name: kind for name, kind, *_ in connection.execute(f"describe {relation}").fetchall()}


def required_columns(connection: Connection, table: str) -> list[str]:
    described = connection.execute(f"describe {table}").fetchall()
    return [name for name, _, is_nullable, _, default, _ in described if is_nullable == "NO" and default is None]


def check_columns(connection: Connection, model: Model, selected: Collection[str], tables: Mapping[str, str]) -> None:
    """Every column must have a use, or a misspelt one would leave its namesake null. `tables` are by shape."""
    known = {name for table in tables.values() for name in columns_of(connection, table)}
    known |= {*model.listed("keeps"), *(RECORD_COLUMNS if "rejects" in model.directives else ())}
    if unmatched := [name for name in selected if name not in known]:
        close = difflib.get_close_matches(unmatched[0], sorted(known - set(selected)), 1)
        hint = f"Did you mean {close[0]}?" if close else "If a later model reads it, list it under `keeps`."
        raise model.error(f"{' or '.join(tables)} has no column {', '.join(map(identifier, unmatched))}. {hint}")
    for shape, table in tables.items():
        if missing := [name for name in required_columns(connection, table) if name not in selected]:
            raise model.error(f"it fills {shape}, which needs {', '.join(map(identifier, missing))}.")
