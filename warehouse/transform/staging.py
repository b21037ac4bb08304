"""One source's raw loads to the shared shapes, in a cached DuckDB file keyed by those loads and the SQL."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from warehouse import disk
from warehouse.database import Connection, column, literal
from warehouse.raw.loads import Load
from warehouse.sources.source import Source
from warehouse.transform.models import SQL, Model, dependencies, read_models
from warehouse.transform.raw_tables import open_raw
from warehouse.transform.session import Workshop, append_rows, join_order

STAGED = "staged"


def create_shapes(connection: Connection, catalog: str) -> list[str]:
    """The empty tables that every source's staging ends in."""
    shapes = (SQL / "shapes.sql").read_text(encoding="utf-8")
    connection.execute(shapes.replace("create table ", f"create table {catalog}."))
    return column(connection, "select table_name from duckdb_tables() where database_name = ?", [catalog])


def stage(workshop: Workshop, source: Source, loads: Sequence[Load], target: Path) -> None:
    draft = workshop.home.scratch / target.name
    with workshop.connect() as connection:
        with workshop.step(f"{source.name}/raw"):
            connection.execute(f"attach {literal(draft)} as {STAGED}")
            shapes = create_shapes(connection, STAGED)
            versions = open_raw(connection, source, loads)
            landed = [(version.version_id, version.load.load_id, version.input.name) for version in versions]
            append_rows(connection, f"{STAGED}.inputs", landed)
        own = read_models(f"staging/{source.name}")
        models = {**read_models("reference"), **own}
        plan = _needed(dependencies(connection, models), own)
        for name in workshop.progress.track(f"Staging {source.name}", list(plan)):
            read = plan.pop(name)
            still_read = set().union(*plan.values())
            with workshop.step(f"{source.name}/{name}"), join_order(connection, models[name]):
                _run(connection, models[name], is_shape=name in shapes, is_read=name in still_read)
                for finished in (read | {name}) - still_read:
                    connection.execute(f"drop table if exists temp.{finished}")
        with workshop.step(f"{source.name}/save"):
            connection.execute(f"checkpoint {STAGED}; detach {STAGED}")
    disk.publish(draft, target)


def _needed(reads: dict[str, set[str]], own: Mapping[str, Model]) -> dict[str, set[str]]:
    """The source's own models, and only those reference tables that they come to read."""
    needed = set(own)
    for name in reversed(reads):
        if name in needed:
            needed |= reads[name]
    return {name: read for name, read in reads.items() if name in needed}


def _run(connection: Connection, model: Model, is_shape: bool, is_read: bool) -> None:
    name = model.name
    if is_shape and not is_read:
        # Straight into the file: this may be a million rows.
        connection.execute(f"create temp view {name}_select as\n{model.sql}")
        _fill(connection, name, f"{name}_select", "")
        return
    connection.execute(f"create temp table {name} as\n{model.sql}")
    for shape in [name] if is_shape else model.listed("fills"):
        _fill(connection, shape, name, "" if is_shape or shape in ("runs", "attempts") else "distinct")
    if name.endswith("_rows"):
        connection.execute(
            f"""
            insert into {STAGED}.row_counts select version_id, count(*) from {name} group by version_id;
            insert into {STAGED}.rejects
            select version_id, position, locator, rejection.reason, rejection.detail
            from {name} where rejection is not null
            """
        )


def _fill(connection: Connection, shape: str, table: str, distinct: str) -> None:
    shared = set(connection.table(f"temp.{table}").columns) & set(connection.table(f"{STAGED}.{shape}").columns)
    connection.execute(f"insert into {STAGED}.{shape} by name select {distinct} {', '.join(shared)} from temp.{table}")
