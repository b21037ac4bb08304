"""The tables that staging ends in, which sql/schemas/ describes, and the matching of a model's columns to them."""

import difflib
from collections.abc import Collection, Mapping

from warehouse.build.models import Model, models_in
from warehouse.core.database import Connection, identifier
from warehouse.core.sql_files import sql_path

STAGED = "staged"
TIMINGS = "timings"
"""The one staging table that is not stored as it is filled."""
RECORD_COLUMNS = ("record_id", "version_id", "last_version_id", "rejection")


def fillable_tables() -> dict[str, Model]:
    return models_in(sql_path("schemas").glob("*.sql"))


def stored_tables() -> dict[str, Model]:
    return {name: schema for name, schema in models_in(sql_path("schemas").rglob("*.sql")).items() if name != TIMINGS}


def create_staging_tables(connection: Connection, catalog: str) -> list[str]:
    """Creates those that the catalog lacks, empty."""
    schemas = stored_tables()
    statements = ";\n".join(schema.sql for schema in schemas.values())
    connection.execute(
        f"begin; {statements.replace('create table ', f'create table if not exists {catalog}.')}; commit"
    )
    return list(schemas)


def columns_of(connection: Connection, relation: str) -> dict[str, str]:
    """Each column's type."""
    bound = connection.sql(f"from {relation}")
    return dict(zip(bound.columns, map(str, bound.types), strict=True))


def required_columns(connection: Connection, table: str) -> list[str]:
    described = connection.execute(f"describe {table}").fetchall()
    return [name for name, _, is_nullable, _, default, _ in described if is_nullable == "NO" and default is None]


def check_columns(connection: Connection, model: Model, selected: Collection[str], tables: Mapping[str, str]) -> None:
    """Every column must have a use, or a misspelt one would leave its namesake null. `tables` are by name."""
    known = {name for table in tables.values() for name in columns_of(connection, table)}
    known |= {*model.listed("keeps"), *(RECORD_COLUMNS if "rejects" in model.directives else ())}
    if unmatched := [name for name in selected if name not in known]:
        close = difflib.get_close_matches(unmatched[0], sorted(known - set(selected)), 1)
        hint = f"Did you mean {close[0]}?" if close else "If a later model reads it, list it under `keeps`."
        raise model.error(f"{' or '.join(tables)} has no column {', '.join(map(identifier, unmatched))}. {hint}")
    for name, table in tables.items():
        if missing := [each for each in required_columns(connection, table) if each not in selected]:
            raise model.error(f"it fills {name}, which needs {', '.join(map(identifier, missing))}.")
